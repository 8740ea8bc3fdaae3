"""Keeps the items for the user, sends their answers on, and lists them."""
