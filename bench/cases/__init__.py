"""The jobs, a module for each suite."""
