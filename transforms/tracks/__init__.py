"""Probe tracks and coverage to normalized, smoothed signal."""
