"""Combiners make one forecast from those of several models."""
