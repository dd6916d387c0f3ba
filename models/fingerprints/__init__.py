"""Calling, clustering and identifying clone fingerprints."""
