"""Makes room for a fleet's open files. macOS starts a process with a limit of 256."""

import resource

# A command that runs for a ticket holds about five: its pipes, its lifeline and its lock.
WANTED = 4096


def raise_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = WANTED if hard == resource.RLIM_INFINITY else min(WANTED, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
