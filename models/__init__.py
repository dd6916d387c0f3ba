"""Analyses that read feature tables and write result tables."""
