"""What huntaway says to a session, and what a session may say back."""
