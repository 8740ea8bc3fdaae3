"""`huntaway clean`: removes what finished runs left behind, and lists what it must keep."""
