"""Hears people in chat, and takes their words to the desk or the inbox."""
