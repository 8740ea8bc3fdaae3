"""The terminal: tabs and panes in herdr. Tab and pane ids are opaque."""

from typing import Literal

from actors.base.names import TERMINAL
from actors.ports.request import Request
from runtime import MINUTE, Data, Message

PaneState = Literal["idle", "done", "working", "blocked", "unknown"]

# Codes of `Failed`.
NOT_FOUND = "not_found"
NO_FOLDER = "no_folder"  # the one in which the session is to run
NOT_RUNNING = "agent_not_running"  # the pane is there, with no session in it
DOUBTFUL_STARTS = ("timeout", "agent_name_not_found")  # the session may run all the same


class TerminalRequest(Request):
    port = TERMINAL


class Tab(Message, tag="terminal.tab"):
    tab: str
    pane: str
    panes: int = 1


class Row(Data, tag="terminal.row"):
    """A pane in which a session runs. Its title is the session's name."""

    title: str
    tab: str
    pane: str
    state: PaneState


class Rows(Message, tag="terminal.rows"):
    rows: tuple[Row, ...]


class Settled(Message, tag="terminal.settled"):
    state: PaneState


class CutOff(Message, tag="terminal.cut-off"):
    """herdr has restarted since the session's latest launch."""


class Incarnation(Message, tag="terminal.incarnation"):
    """One run of herdr, from its start to its end."""

    id: str


class CreateTab(TerminalRequest, tag="terminal.create-tab"):
    """Gives a `Tab`; the same one again while the pane made for this label is open."""

    label: str
    cwd: str
    focus: bool = False  # whether a new tab comes to the front


class GetTab(TerminalRequest, tag="terminal.get-tab"):
    """Gives `Tab` with huntaway's pane, for as long as the tab holds that."""

    tab: str


class ModelChoice(Data, tag="terminal.model-choice"):
    """Each is empty where the assistant decides. Its kind knows the flags for them."""

    model: str = ""
    effort: str = ""


class StartAgent(TerminalRequest, tag="terminal.start-agent"):
    """Gives `Done` once the session is ready for its first message, or shows a dialog."""

    limit = 2 * MINUTE
    retry = None

    pane: str
    name: str
    kind: str
    args: tuple[str, ...]  # those of the assistant's `Launch`
    choice: ModelChoice = ModelChoice()


class FindRows(TerminalRequest, tag="terminal.find-rows"):
    """Gives the `Rows` that have this title."""

    title: str


class FindBlocked(TerminalRequest, tag="terminal.find-blocked"):
    """Gives the `Rows` of this repository's sessions that show a prompt."""


class CheckCutOff(TerminalRequest, tag="terminal.check-cut-off"):
    """Gives `CutOff`, or `Done` if no restart has ended the session."""

    session: str


class AwaitRestart(TerminalRequest, tag="terminal.await-restart"):
    """Gives the `Incarnation` of herdr, as soon as that is another than the `known` one."""

    known: str


class WaitIdle(TerminalRequest, tag="terminal.wait-idle"):
    """Gives `Settled` as soon as the pane is not working. That proves nothing about its mail."""

    retry = None

    pane: str


class ClosePane(TerminalRequest, tag="terminal.close-pane"):
    """Gives `Done` once all that its session started has ended.

    Its tab closes too, unless that has other panes.
    """

    pane: str


class FocusTab(TerminalRequest, tag="terminal.focus-tab"):
    """Brings a session's pane to the front."""

    session: str


class Caption(Data, tag="terminal.caption"):
    session: str
    text: str


class ShowCaptions(TerminalRequest, tag="terminal.show-captions"):
    """Each shows beside its session for a minute. One whose session does not run is passed over."""

    captions: tuple[Caption, ...]


class Notify(TerminalRequest, tag="terminal.notify"):
    title: str
    sound: Literal["none", "done", "request"] = "request"
