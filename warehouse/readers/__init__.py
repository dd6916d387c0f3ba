"""Instrument files and sheets to frames, one module a format."""
