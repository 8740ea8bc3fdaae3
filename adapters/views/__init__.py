"""What is shown of a run, worked out once for every front end."""
