"""Reads tickets and settings from plan files, task lists, saved issues and git history."""
