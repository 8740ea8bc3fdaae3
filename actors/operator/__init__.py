"""The operator: the life of one milestone, and the user's words about its roles."""
