"""Electropherograms to sized peaks."""
