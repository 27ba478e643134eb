"""Forecasters turn today's inputs into future factors or rates."""
