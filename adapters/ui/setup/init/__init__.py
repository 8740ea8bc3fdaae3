"""`huntaway init`: looks at a repository, and writes its first config."""
