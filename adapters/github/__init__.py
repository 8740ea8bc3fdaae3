"""GitHub, through `gh api`: a provider of issues, and a forge. Others use only these names."""

from adapters.github.access import check_access
from adapters.github.client import GitHubClient
from adapters.github.forge.ci_times import read_ci_times
from adapters.github.forge.port import GitHubForge
from adapters.github.forge.protection import protection_of
from adapters.github.issues.plan import plan_from_github
from adapters.github.issues.port import GitHubIssues
from adapters.github.throttle import Pace

__all__ = [
    "GitHubClient",
    "GitHubForge",
    "GitHubIssues",
    "Pace",
    "check_access",
    "plan_from_github",
    "protection_of",
    "read_ci_times",
]
