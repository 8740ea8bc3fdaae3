"""Brings the inbox to a chat, and the controllers' answers back."""
