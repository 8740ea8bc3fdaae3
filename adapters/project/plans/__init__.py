"""Reads tickets and settings from plan files, saved issues and git history."""
