"""Compressors turn the macro series of a category into a model's inputs."""
