"""Text as git's config takes it."""

import re
from pathlib import Path


def value(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def pattern_for(folder: Path) -> str:
    """For `includeIf.gitdir`, which would take a part of a name for a wildcard."""
    return re.sub(r"[\\*?\[]", r"\\\g<0>", str(folder))
