"""How many bugs that nobody chose does the explorer find, alone and with the protocol tests?

Mutations of `actors/` are drawn by a seed. Each is tried on a copy of one commit, and its verdict
is saved in `.mutants/`, so a run that is stopped goes on where it was.
"""
