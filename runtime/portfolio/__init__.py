"""From forecasts to durations, positions and returns."""
