"""What is private, and how a text is cleared of it before it leaves the machine."""
