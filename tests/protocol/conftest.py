"""Holds each protocol test to the phrasebook. `make phrases` writes that anew."""

import pytest

from tests.protocol import phrasebook

_NARROWING = ("keyword", "markexpr", "deselect", "ignore", "ignore_glob", "lf", "stepwise")

_said_by_test = {}


def pytest_collection_finish(session):
    config = session.config
    if config.option.phrases == "write" and not _runs_every_test_here(config):
        raise pytest.UsageError(
            "--phrases write replaces every page, so it needs all of tests/protocol in one"
            " process: run `make phrases`"
        )


def _runs_every_test_here(config):
    folder = phrasebook.FOLDER.parent
    paths = ((config.invocation_params.dir / each).resolve() for each in config.args)
    is_narrowed = any(config.getoption(each, None) for each in _NARROWING)
    is_a_worker = hasattr(config, "workerinput")
    return any(map(folder.resolve().is_relative_to, paths)) and not (is_narrowed or is_a_worker)


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    result = yield
    t, option = pyfuncitem.funcargs.get("t"), pyfuncitem.config.option
    # Another seed orders messages otherwise, and so may lead to other words.
    if t and t.has_started and option.phrases != "ignore" and not option.huntaway_seed:
        test, said = (pyfuncitem.path.stem, pyfuncitem.name), phrasebook.said_in(t)
        if option.phrases == "write":
            _said_by_test[test] = said
        elif differences := phrasebook.differences(test, said):
            advice = "huntaway says other things than before. If it should, run `make phrases`."
            pytest.fail("\n".join((advice, *differences)), pytrace=False)
    return result


def pytest_sessionfinish(exitstatus):
    if _said_by_test and exitstatus == pytest.ExitCode.OK:
        phrasebook.write(_said_by_test)
