import enum
import re
import tomllib
from typing import Annotated

import msgspec
import pytest

from actors.base.config import Config, Duration, Limits, Model, Sessions, VerifySettings, Waits
from adapters.project.plans.simulation import SimulationSettings
from adapters.support.reading.place import InputError, Place
from adapters.support.reading.tables import read_table


class Colour(enum.Enum):
    RED = "red"


class Novel(msgspec.Struct, rename="kebab"):
    """Kinds of field that no setting has yet."""

    quiet_time: Duration | None = None
    pauses: tuple[Duration, ...] = ()
    tags: frozenset[str] = frozenset()
    colour: Colour | None = None
    code: Annotated[str, msgspec.Meta(pattern="^[a-z]+$")] = "a"
    limits: Limits = Limits(agents=9)


def read(text, struct_type=Config, base=None):
    return read_table(tomllib.loads(text), struct_type, Place("file"), base)


@pytest.mark.parametrize(
    ("written", "milliseconds"),
    [
        ("250ms", 250),
        ("90s", 90_000),
        ("1h30m", 5_400_000),
        ("1.5H", 5_400_000),
        (" 1 hour 30 min ", 5_400_000),
        ("2d", 172_800_000),
    ],
)
def test_durations(written, milliseconds):
    assert read(f'waits.poll = "{written}"') == Config(waits=Waits(poll=milliseconds))


def test_a_table_overrides_its_base_key_by_key():
    base = Config(
        limits=Limits(agents=5, rounds=7),
        verify=VerifySettings(commands=("old",)),
        sessions=Sessions(models={"agent": Model("a", "low"), "planner": Model("p", "low")}),
    )
    text = 'limits.agents = 1\nverify.commands = "new"\nsessions.models.agent.effort = "Max"'
    assert read(text, base=base) == Config(
        limits=Limits(agents=1, rounds=7),
        verify=VerifySettings(commands=("new",)),
        sessions=Sessions(models={"agent": Model("a", "max"), "planner": Model("p", "low")}),
    )
    assert base.sessions.models["agent"].effort == "low"


def test_new_kinds_of_field_need_no_new_code():
    text = 'quiet-time = "1s"\npauses = ["2s"]\ntags = "x"\ncolour = "red"\nlimits.rounds = 1'
    assert read(text, Novel) == Novel(
        1000, (2000,), frozenset("x"), Colour.RED, limits=Limits(agents=9, rounds=1)
    )


@pytest.mark.parametrize(
    ("struct_type", "text", "message"),
    [
        (Config, 'limits.type = "config.limits"', "file, limits: unknown key 'type'"),
        (Config, "limits = 3", "file, limits: expected a table, found 3"),
        (Config, "limits.agents = 0", "limits.agents: expected at least 1, found 0"),
        (Config, "limits.agents = 2.5", "expected a whole number, found 2.5"),
        (Config, "ci.enabled = 1", "expected true or false, found 1"),
        (Config, 'waits.poll = "30"', '30 has no unit; write "30s", "30m" or "30h"'),
        (Config, 'waits.poll = "1h30"', "expected a duration like"),
        (Config, 'waits.poll = "-5m"', "expected a duration like"),
        (Config, 'waits.poll = "0s"', "expected more than 0ms, found '0s'"),
        (Config, 'waits.poll = "366d"', "longer than the limit of 365 days"),
        (Config, 'verify.commands = ["a", ""]', "verify.commands, entry 2: the text is empty"),
        (Config, "sessions.models.agnt = {}", "did you mean 'agent'?"),
        (Config, 'sessions.models.agent.model = "a"', "agent: the key 'effort' is missing"),
        (SimulationSettings, "chances.conflict = 30", "expected at most 1, found 30"),
        (SimulationSettings, "chances.conflict = nan", "expected a number, found nan"),
        (Novel, 'code = "A"', "file, code: Expected `str` matching regex"),
    ],
)
def test_a_bad_setting_is_named(struct_type, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text, struct_type)
