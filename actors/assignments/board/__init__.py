"""Each change of an assignment that the board allows."""
