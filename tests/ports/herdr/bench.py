"""A herdr server, a scripted agent, and repositories that use them."""

import anyio

from actors.base.config import Config
from actors.ports.terminal import CreateTab, FindRows, StartAgent, Tab
from adapters.ports.herdr.launch import StartTimeouts
from adapters.ports.herdr.terminal import HerdrTerminal
from adapters.project.home import Home
from adapters.project.settings import Repo, Settings, Setup, Tools
from runtime import Done
from tests.standins.herdr import HerdrStandIn, RealHerdr
from tests.standins.tools import bare_environment

NAME = "agent-v1.2-7"

# It notes its launches and what it is told, and shows what herdr reads as each state.
AGENT = r"""#!/bin/bash
(IFS='|'; echo "$0|$PWD|$*" >> "$HOME/launches")
dialog() { printf 'Do you trust this folder?\nEnter to confirm - Esc to cancel\n'; }
calm() { printf '\033[2J\033[H\033]0;some title\007'; }
spin() { for _ in $(seq "$1"); do printf '\033]0;⠋ some title\007'; sleep 0.1; done; }
calm
case $1 in
  --crash) echo 'No conversation found'; spin 8; exit 1 ;;
  --untrusted) dialog ;;
  --busy) spin 100 ;;
esac
while read -r line; do
  echo "$line" >> "$HOME/heard"
  case $line in
    work) spin 1 ;;
    ask) dialog ;;
    quit) exit ;;
    *) calm ;;
  esac
done
"""


def install_agent(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(AGENT)
    path.chmod(0o755)
    return path


async def until(look):
    """Gives the first true result of `look`, which may be async."""
    with anyio.fail_after(20):
        while True:
            seen = look()
            if seen := await seen if hasattr(seen, "__await__") else seen:
                return seen
            await anyio.sleep(0.05)


async def open_session(terminal, name=NAME, *args, kind="claude", focus=False):
    tab = await terminal(CreateTab(name, "", focus))
    assert isinstance(tab, Tab), tab
    started = await terminal(StartAgent(tab.pane, name, kind, args))
    assert started == Done(), started
    return tab


async def states(terminal, name=NAME):
    return [row.state for row in (await terminal(FindRows(name))).rows]


async def until_states(terminal, wanted, name=NAME):
    async def are_there():
        return await states(terminal, name) == wanted

    await until(are_there)


class Bench:
    def __init__(self, folder, server):
        self.folder = folder
        self.env = bare_environment(folder, folder / "bin")
        for kind in ("claude", "gemini"):
            install_agent(folder / "bin" / kind)
        if server == "real":
            self.herdr = RealHerdr(folder / "herdr", self.env)
        else:
            self.herdr = HerdrStandIn(folder / "herdr", self.env, protocol=server)

    def home(self, repository="widgets"):
        (self.folder / repository).mkdir(exist_ok=True)
        return Home(self.folder / repository, self.folder / "states" / repository)

    def terminal(self, repository="widgets", claude="claude", **timeouts):
        """A new one each time, as after a restart of the daemon."""
        setup = Setup(Repo("main"), Tools(str(self.herdr.socket), str(claude)))
        return HerdrTerminal(
            self.home(repository), lambda: Settings(Config(), setup), StartTimeouts(**timeouts)
        )

    def all(self, records):
        return self.herdr.call("session.snapshot")["snapshot"][records]

    def pane(self, name=NAME):
        """herdr's own record of the session's pane."""
        [pane] = [pane for pane in self.all("panes") if pane.get("label", "").startswith(name)]
        return pane

    def type(self, line, pane=None):
        pane_id = (pane or self.pane())["pane_id"]
        self.herdr.call("pane.send_input", {"pane_id": pane_id, "text": line, "keys": ["enter"]})

    def screen(self):
        params = {"pane_id": self.pane()["pane_id"], "source": "visible"}
        return self.herdr.call("pane.read", params)["read"]["text"]

    def users_workspace(self):
        return self.herdr.call("workspace.create", {"label": "mine"})["root_pane"]

    def notes(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    @property
    def launches(self):
        """Each is the program, its folder and its arguments."""
        return [line.rstrip("|").split("|") for line in self.notes("launches")]
