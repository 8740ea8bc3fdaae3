import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.live.machine import Checkout, TabWatch
from tests.live.phrase_book import PhraseBook
from tests.standins.herdr import HerdrStandIn, RealHerdr
from tests.standins.model import ScriptedModel, claude_environment
from tests.standins.responses import codex_environment
from tests.standins.tools import bare_environment, real_herdr, tool


@pytest.fixture(params=["stand-in", "real-herdr"])
def site(request):
    """Two checkouts, `one` and `two`, beside one herdr server."""
    server = HerdrStandIn if request.param == "stand-in" else real_herdr() and RealHerdr
    tools = {name: tool(name) for name in ("claude", "codex", "gh")}
    with ExitStack() as stack:
        temporary = tempfile.TemporaryDirectory(dir="/tmp", prefix="ha", ignore_cleanup_errors=True)
        root = Path(stack.enter_context(temporary)).resolve()
        model = stack.enter_context(ScriptedModel(PhraseBook()))
        env = bare_environment(root / "home")
        one, two = Checkout(root / "one", env), Checkout(root / "two", env)
        env |= claude_environment(root / "home", model, [one.folder, two.folder])
        env |= codex_environment(root / "home", model)
        herdr = stack.enter_context(server(root / "herdr", env))
        tools["herdr_socket"] = herdr.socket
        for checkout in (one, two):
            checkout.configure("huntaway.toml", **tools)
            stack.callback(checkout.huntaway, "down", check=False)
        tabs = stack.enter_context(TabWatch(herdr))
        yield SimpleNamespace(
            root=root, env=env, tools=tools, model=model, herdr=herdr, tabs=tabs, one=one, two=two
        )
