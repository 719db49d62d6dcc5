"""Reads tables as vendors and spreadsheets write them."""
