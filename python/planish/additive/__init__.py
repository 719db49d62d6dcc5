"""Additive models, and the penalised spline as their case of one term."""
