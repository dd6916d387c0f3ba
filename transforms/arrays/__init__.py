"""Spots and intensity matrices to normalized arrays."""
