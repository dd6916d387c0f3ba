"""Timings beside peers, and accuracy figures."""
