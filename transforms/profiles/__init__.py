"""Peaks and abundance tables to community profiles."""
