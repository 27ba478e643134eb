"""Scores, selection and tests of luck."""
