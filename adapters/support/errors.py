"""The error that a person can do something about, and the system's refusals in its words."""

import errno

FREE_SPACE = "free some space on that disk, then `huntaway run` goes on. Nothing is lost"


class SetupError(Exception):
    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause}\nFix: {fix}" if fix else cause)
        self.cause = cause
        self.fix = fix


def explain_os_error(error: OSError) -> SetupError:
    cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return SetupError(f"the disk is full ({cause})", FREE_SPACE)
    return SetupError(cause, "see that the path exists and that you may use it, then try again")
