"""Reducers turn each day's curve into a few factors."""
