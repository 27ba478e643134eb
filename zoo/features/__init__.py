"""Features are further inputs, computed from the curve's own past."""
