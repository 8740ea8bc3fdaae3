"""The bounds on input. Passing one is an error that names it."""

MAX_FILE_MIB = 64
MAX_NESTING = 32
MAX_TICKETS = 10_000
MAX_TEXT = 1_000_000  # characters of any one value
MAX_TITLE = 1_000
MAX_PATH = 1_000
MAX_PATH_LEVELS = 64
MAX_GLOBS = 200  # in one list: an overlap is found by trying each against each
MAX_INTEGER = 2**53 - 1  # the largest that every JSON reader keeps exact
MAX_DURATION_DAYS = 365
GIT_TIMEOUT_SECONDS = 120
