"""Yield-curve models from YAML, run walk-forward and turned into duration decisions."""
