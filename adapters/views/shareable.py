"""Which files may be proposed as shareable."""

import re

from adapters.project.guarded import why_guarded

# Prose, translations, lock files, and lists such as AUTHORS. Any other file may be code.
_HOLDS_NO_LOGIC = re.compile(
    r"(\.(md|rst|adoc|pot?|lock|sum)|(?<!CMakeLists)\.txt|-lock\.(json|yaml)|(^|/)docs?/?"
    r"|(^|/)(AUTHORS|CONTRIBUTORS|CHANGE|HISTORY|NEWS|README|THANKS)[^./]*)\Z"
)


def may_be_shared(path: str) -> bool:
    """Two changes of one source file can merge cleanly and still be wrong together."""
    return bool(_HOLDS_NO_LOGIC.search(path)) and not why_guarded(path)
