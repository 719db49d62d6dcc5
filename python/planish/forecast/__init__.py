"""Forecasting by regression, and backtests that compare the methods."""
