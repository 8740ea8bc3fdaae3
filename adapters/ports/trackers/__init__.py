"""The port `tracker`: issues from one of several providers, and all else from the forge."""
