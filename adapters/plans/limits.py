"""The bounds on a plan. Passing one is an error that names it."""

MAX_TICKETS = 10_000
MAX_TITLE = 1_000
MAX_PATH = 1_000
MAX_PATH_LEVELS = 64
MAX_GLOBS = 200  # in one list: an overlap is found by trying each against each
GIT_TIMEOUT_SECONDS = 120
