"""Runs, commits, the catalog, and files in and out."""
