"""Decides what counts as a date, for estimators, forecasts and the reader alike.

`columns` knows the types that hold dates, and `spellings` the text that does.
"""
