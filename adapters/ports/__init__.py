"""The live side of each port."""
