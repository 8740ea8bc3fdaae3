"""How much the board takes. More is refused, but for history, which drops its oldest entries."""

from runtime import DAY, HOUR, MINUTE, SECOND

MAX_TITLE = 500
MAX_SUMMARY = 2_000
MAX_BODY = 65_536
MAX_LABELS = 32  # tags, or traits, of one task
MAX_NOTES = 100  # of one task
MAX_COMPLEXITY = 10

MAX_BATCH = 100  # ops
MAX_KEY = 200  # characters of an idempotency key
MAX_REPLAYS = 100_000  # keys that are kept at once
MAX_TREE = 500  # tasks that one op creates, completes, moves or deletes
MAX_DEPTH = 10  # levels of a tree
MAX_EDGES = 100  # blockers, dependents or relations of one task, or edges of one pattern

MAX_HISTORY = 50  # entries of one task
MAX_PAGE = 200
MAX_GRAPH = 500  # tasks

REPLAY_FOR = DAY
MIN_TTL, MAX_TTL = SECOND, DAY
CLAIM_TTL = 15 * MINUTE
LEASE_TTL = HOUR
