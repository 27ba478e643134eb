# Each refit sees the last ten years alone.
window: 520
