"""The console: what needs the user, what everyone is doing, and when it will be done."""
