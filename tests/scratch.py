"""Where tests keep their files: in memory if possible, since a disk makes each sync wait."""

import os
import shutil

_MEMORY = "/dev/shm"
_BYTES_NEEDED = 2 * 2**30


def _has_room_in_memory():
    """A container's is often tiny, and runs no programs."""
    return (
        os.access(_MEMORY, os.W_OK)
        and not os.statvfs(_MEMORY).f_flag & os.ST_NOEXEC
        and shutil.disk_usage(_MEMORY).free > _BYTES_NEEDED
    )


SCRATCH = _MEMORY if _has_room_in_memory() else "/tmp"  # short enough for sockets
