"""Simulated instrument files, and the commands that analyse them."""
