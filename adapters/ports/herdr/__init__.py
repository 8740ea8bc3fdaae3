"""The live side of the terminal port: herdr, through its socket."""
