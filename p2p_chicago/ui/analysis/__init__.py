"""Analyses and arena results, in words."""
