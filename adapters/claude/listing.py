"""The file behind `claude agents`, in which each session says what it is doing."""

from pathlib import Path

import msgspec

from adapters.decoding import decode_json


class _Listing(msgspec.Struct):
    status: str = ""


def status_in(listing: str) -> str:
    """One of "idle", "busy" and "waiting", which is for a dialog.

    Nothing else tells at once of Esc, or of Claude Code's own offers, which Enter could accept.
    The file is undocumented, so one that cannot be read says nothing.
    """
    try:
        return decode_json(Path(listing).read_bytes(), _Listing).status
    except (OSError, msgspec.DecodeError):
        return ""
