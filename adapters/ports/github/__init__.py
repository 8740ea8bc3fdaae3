"""GitHub, through `gh api`: a provider of issues, and a forge. Others use only these names."""

from adapters.ports.github.access import check_access
from adapters.ports.github.forge.ci_times import read_ci_times
from adapters.ports.github.forge.port import GitHubForge
from adapters.ports.github.forge.protection import protection_of
from adapters.ports.github.forge.workflows import checks_changes_to, has_ci
from adapters.ports.github.issues.plan import plan_from_github
from adapters.ports.github.issues.port import GitHubIssues
from adapters.ports.github.remotes import fork_of, github_of, require_match
from adapters.ports.github.shared.client import GitHubClient
from adapters.ports.github.shared.throttle import Pace

__all__ = [
    "GitHubClient",
    "GitHubForge",
    "GitHubIssues",
    "Pace",
    "check_access",
    "checks_changes_to",
    "fork_of",
    "github_of",
    "has_ci",
    "plan_from_github",
    "protection_of",
    "read_ci_times",
    "require_match",
]
