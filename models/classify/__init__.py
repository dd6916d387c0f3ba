"""Classifying profiles and arrays."""
