"""Reads tables of results, as spreadsheets and other harnesses write them."""
