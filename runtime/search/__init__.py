"""Tuning with Ray Tune BOHB."""
