"""The Hydra configs that ship with curvezoo."""
