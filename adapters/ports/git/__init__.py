"""The live side of the `repo` port: real git."""
