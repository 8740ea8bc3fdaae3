"""Holds each protocol test to the phrasebook. `make phrases` writes that anew."""

import pytest

from tests.protocol import phrasebook

_said_by_test = {}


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
