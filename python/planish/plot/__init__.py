"""Plots, on Matplotlib. Each function takes ``ax=`` and returns the axes that it drew on."""

from planish.plot._fit import fit

__all__ = ["fit"]
