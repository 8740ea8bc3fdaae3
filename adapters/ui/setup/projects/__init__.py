"""The projects of a repository, and what its commands do to them. Nothing here runs one."""
