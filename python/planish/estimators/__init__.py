"""The scikit-learn regressors. Each is importable from `planish`."""
