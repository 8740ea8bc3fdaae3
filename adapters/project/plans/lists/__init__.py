"""Reads the task lists that people and other tools keep. One module for each format."""
