"""Reads the files that people write into checked values, with errors that name the place."""
