"""`review.guard`: the reasons, in a real diff, why a change waits for the user's word."""
