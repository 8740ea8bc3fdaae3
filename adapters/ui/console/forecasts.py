"""Makes a forecast in a process of its own, since one takes seconds of CPU."""

import os
import pickle
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import anyio

from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.support.process import as_text
from adapters.ui.console.backend import Finish

if TYPE_CHECKING:
    from adapters.sim.forecast.result import Forecast

RUNS = 19
PATIENCE_SECONDS = 300
NICENESS = 10

# -P keeps the user's repository, which may have a `runtime` of its own, off the import path.
_CHILD = (sys.executable, "-P", "-c", f"from {__name__} import serve; serve()")


async def apart(job: Callable[..., Finish | None], *arguments: object) -> Finish | None:
    """The process ends with the call, also if that is cancelled."""
    try:
        with anyio.fail_after(PATIENCE_SECONDS):
            ended = await anyio.run_process(
                _CHILD, input=pickle.dumps((job, arguments)), check=False
            )
    except TimeoutError:
        raise SetupError(f"it takes over {PATIENCE_SECONDS} s") from None
    except OSError as error:
        raise SetupError(str(error)) from error
    if ended.returncode:
        last_line = as_text(ended.stderr).strip().rpartition("\n")[2]
        raise SetupError(last_line or f"its process ended with {ended.returncode}")
    finish: Finish | None = pickle.loads(ended.stdout)
    return finish


def serve() -> None:
    os.nice(NICENESS)
    job, arguments = pickle.load(sys.stdin.buffer)
    try:
        pickle.dump(job(*arguments), sys.stdout.buffer)
    except SetupError as error:
        sys.exit(error.cause)


def of_home(home: Home, hours: tuple[int, int] | None) -> Finish | None:
    from adapters.ui.live_forecast import forecast

    return finish_of(forecast(home, runs=RUNS, hours=hours))


def finish_of(forecast: "Forecast") -> Finish | None:
    if (band := forecast.finish) is None:
        return None
    return Finish(band.p10, band.p50, band.p90, forecast.assumes, len(forecast.held))
