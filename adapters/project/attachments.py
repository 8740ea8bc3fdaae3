"""Where the files for workers are kept: each in a folder of its own, in the state folder."""

import hashlib
import re
from pathlib import Path

from adapters.project.home import Home

ATTACHMENTS = "attachments"
_DIGITS = 16
FOLDER_NAME = re.compile(f"[0-9a-f]{{{_DIGITS}}}")  # `huntaway clean` removes no other


def folder_for(home: Home, key: str) -> Path:
    """The same for the same key. It may not exist yet."""
    return home.folder(ATTACHMENTS) / hashlib.sha256(key.encode()).hexdigest()[:_DIGITS]
