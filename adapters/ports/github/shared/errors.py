"""How a request to GitHub goes wrong."""

import time

from adapters.support.errors import SetupError

NOT_FOUND = "not_found"

TOKEN_REFUSAL = "not accessible by personal access token"  # in GitHub's words
NO_CHECKS_FOR_TOKEN = (
    "a fine-grained token cannot read the checks of a private repository. "
    "Use `gh auth login` in the browser, or a classic token with the scope repo"
)


class GitHubError(SetupError):
    def __init__(
        self,
        cause: str,
        fix: str = "",
        *,
        status: int = 0,
        code: str = "",
        transient: bool = False,
        in_doubt: bool = False,
    ) -> None:
        super().__init__(cause, fix)
        self.status = status
        self.code = code
        self.transient = transient
        self.in_doubt = in_doubt  # GitHub may have acted all the same


class RateLimitError(GitHubError):
    def __init__(self, resumes: float) -> None:
        when = time.strftime("%H:%M:%S %Z", time.localtime(resumes))
        super().__init__(f"GitHub's rate limit is reached; requests resume at {when}")
        self.resumes = resumes  # by the wall clock
