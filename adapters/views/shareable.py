"""Which files may be proposed as shareable."""

import re

from adapters.project.guarded import why_guarded

# Prose, translations, and lists such as AUTHORS. Any other file may be code.
_HOLDS_NO_LOGIC = re.compile(
    r"(\.(md|rst|adoc|pot?)|(?<!CMakeLists)\.txt|(^|/)docs?/?"
    r"|(^|/)(AUTHORS|CONTRIBUTORS|CHANGE|HISTORY|NEWS|README|THANKS)[^./]*)\Z"
)
REQUIREMENTS = re.compile(r"(requirements|constraints)[^/]*(/[^/]+)?\.txt\Z")


def may_be_shared(path: str) -> bool:
    """Two changes of one source file can merge cleanly and still be wrong together."""
    return bool(_HOLDS_NO_LOGIC.search(path)) and not (
        REQUIREMENTS.search(path) or why_guarded(path)
    )
