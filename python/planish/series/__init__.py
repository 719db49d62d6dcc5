"""Many series at once, groups, causal smoothing and seasonal decomposition."""
