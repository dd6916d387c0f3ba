"""Diversity, distances and ordination of community profiles."""
