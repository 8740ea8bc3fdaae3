"""Whether a session that has rested is cheaper to resume than to replace.

Only the context is measured. All else is assumed, and counted in tokens of uncached input.
"""

from runtime import MINUTE

CACHE_LASTS = 5 * MINUTE  # the shortest that a provider keeps a conversation for
CACHE_WRITE, CACHE_READ = 1.25, 0.1  # the price of a token
REQUESTS_AHEAD = 10  # of the next instruction, each of which reads the whole context

# A fresh session has its prompts, its tools and the ticket's notes, and then reads the code again.
STARTS_WITH, READS_AGAIN, REQUESTS_TO_READ = 20_000, 40_000, 10
FRESH_CONTEXT = STARTS_WITH + READS_AGAIN
TOKENS_TO_CATCH_UP = REQUESTS_TO_READ * (STARTS_WITH + READS_AGAIN // 2)

# Claude Code opens a dialog when an old session that is larger is resumed.
LARGEST_RESUMED = 100_000


def is_worth_resuming(context: int, idle_for: int) -> bool:
    """A context of 0 is not known, and then the conversation is kept."""
    ahead = REQUESTS_AHEAD * CACHE_READ
    resumed = context * (ahead + (CACHE_WRITE if idle_for >= CACHE_LASTS else 0))
    fresh = FRESH_CONTEXT * (ahead + CACHE_WRITE) + TOKENS_TO_CATCH_UP * CACHE_READ
    return resumed <= fresh and context <= LARGEST_RESUMED
