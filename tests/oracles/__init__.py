"""Slow, obvious versions of the definitions, for the fast paths to be compared with."""
