"""What the issues and the forge share: the way to GitHub, and the text that goes there."""
