import tempfile
from pathlib import Path

import pytest

from tests.ports.herdr.bench import Bench
from tests.scratch import SCRATCH
from tests.standins.twins import Twins


@pytest.fixture
def folder():
    """Short enough for a Unix socket."""
    with tempfile.TemporaryDirectory(dir=SCRATCH, ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


@pytest.fixture(params=[20, "real"])
def bench(request, folder):
    bench = Bench(folder, request.param)
    with bench.herdr:
        yield bench


@pytest.fixture(params=["twin", 20, 22, "real"])
def terminal(request, folder):
    if request.param == "twin":
        yield Twins()
    else:
        bench = Bench(folder, request.param)
        with bench.herdr:
            yield bench.terminal()
