"""What can befall a run between any two steps: a crash, a mishap, or a word out of the blue."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from actors.base import names, words
from actors.base.items import ITEMS, OPEN, SHELF, question_id
from actors.board.task import ALL, IN_FLIGHT, TASKS, Task
from actors.session.tabs import TABS, Seat
from adapters.project.plans.conversions import first_word
from adapters.sim.explore.happenings import LABEL, MISHAPS, Mishap
from adapters.sim.simulation import CLIENT, Simulation
from adapters.sim.twins.assistant import LosesConnection, Types
from adapters.sim.twins.terminal import PANES
from adapters.sim.twins.tracker import ISSUES
from runtime import HOUR, MINUTE, Message

Word = Literal[
    "swap",
    "park",
    "retry",
    "abort",
    "pause",
    "end-planning",
    "recommend",
    "close-early",
    "dismiss",
    "steer-stop",
    "begin-again",
    "begin-close",
    "browse",
    "hand-off",
    "hold",
    "correct",
    "tell",
    "take",
    "loose",
    "undo",
    "priority",
    "ask",
]
Upset = Literal["crash", "sleep", "talk", Mishap, Word]

# The words that the user could say at this moment, whether or not they make sense.
_Words: TypeAlias = Callable[[Simulation], Sequence[Message]]


def strike(upset: Upset, simulation: Simulation) -> None:
    simulator = simulation.simulator
    if upset == "crash":
        simulation.crashes += 1
        simulator.crash()
    elif upset == "sleep":
        if simulator.chooser.chance(0.5):
            simulator.admit(CLIENT, names.ASSISTANT, LosesConnection(), ask=True)
        simulator.sleep(simulator.chooser.between(MINUTE, 12 * HOUR))
    elif upset == "talk":
        _talk_with_the_operator(simulation)
    elif upset in MISHAPS:
        if happenings := MISHAPS[upset](simulation):
            simulator.admit(CLIENT, *simulator.chooser.pick(happenings), ask=True)
    elif possible := _WORDS[upset](simulation):
        say(simulator.chooser.pick(possible), simulation)


def say(word: Message, simulation: Simulation) -> None:
    simulation.simulator.admit(CLIENT, names.INBOX, word, ask=True)


def _talk_with_the_operator(simulation: Simulation) -> None:
    """The user answers in the tab of the operator's session, which may pass on other words."""
    simulator, watch = simulation.simulator, simulation.watch
    possible = [
        (item.slug, question_id(item.id, number))
        for item in watch.read(ITEMS).scan(SHELF, OPEN)
        if names.operator(item.slug) in watch.read(TABS)
        for number in item.numbers("open")
    ]
    if possible:
        slug, question = simulator.chooser.pick(possible)
        typed, claimed = simulator.chooser.pick((("a", "a"), ("not b", "b"), ("Hm.", "a")))
        simulator.admit(CLIENT, names.ASSISTANT, Types(names.operator(slug), typed), ask=True)
        say(words.PassOn(slug, question, claimed), simulation)


def _in_flight(simulation: Simulation) -> list[str]:
    return [task.id for task in simulation.watch.read(TASKS).find(IN_FLIGHT, ALL)]


def _slugs(simulation: Simulation) -> list[str]:
    return [milestone.slug for milestone in simulation.plan.milestones]


def _swaps(simulation: Simulation) -> list[Message]:
    tasks = simulation.watch.read(TASKS).find(IN_FLIGHT, ALL)
    return [words.SwapTickets(task.id, earlier) for task in tasks for earlier in task.after]


def _open_tickets(simulation: Simulation) -> list[Task]:
    tasks = simulation.watch.read(TASKS).items()
    return [task for _, task in tasks if task.number and not task.is_done]


def _dismissals(simulation: Simulation) -> list[Message]:
    roles = (names.orchestrator, names.planner, names.operator)
    return [words.Dismiss(slug, role(slug)) for slug in _slugs(simulation) for role in roles]


def _readings(simulation: Simulation) -> list[Message]:
    items = simulation.watch.read(ITEMS).items()
    return [word(item) for item, _ in items for word in (words.ReadItem, words.ShowDraft)]


def _steerings(simulation: Simulation) -> list[Message]:
    sessions = (pane.session for _, pane in simulation.watch.read(PANES).items())
    return [
        words.SteerStop(session, word)
        for session in sessions
        if names.stop_of(session) in simulation.simulator.state.cells
        for word in ("state", "wait", "close", "end")
    ]


def _tabs(simulation: Simulation) -> list[Seat]:
    return [listed.seat for _, listed in simulation.watch.read(TABS).items()]


def _holds(simulation: Simulation) -> list[Message]:
    return [words.HoldTicket(task.id, not task.on_hold) for task in _open_tickets(simulation)]


def _priorities(simulation: Simulation) -> list[Message]:
    numbers = [issue.number for _, issue in simulation.watch.read(ISSUES).items()]
    return [words.Prioritize(number, level) for number in numbers for level in ("urgent", "low")]


def _corrections(simulation: Simulation) -> list[Message]:
    said = f"Accept tabs too, as of step {simulation.simulator.state.steps}."
    tickets = _open_tickets(simulation)
    return [words.Correct(task.id, said, is_new) for task in tickets for is_new in (False, True)]


def _tellings(simulation: Simulation) -> list[Message]:
    said = f"Mind the empty file, as of step {simulation.simulator.state.steps}."
    return [words.Tell(seat.name, said) for seat in _tabs(simulation)]


def _questions(simulation: Simulation) -> list[Message]:
    said = f"Why this way, as of step {simulation.simulator.state.steps}?"
    return [words.Ask(task.id, said) for task in _open_tickets(simulation)]


def _loose_work(simulation: Simulation) -> list[Message]:
    numbers = [issue.number for _, issue in simulation.watch.read(ISSUES).items()]
    text = f"Mend the flaky test of step {simulation.simulator.state.steps}"
    said: list[Message] = [words.RunLoose(tuple(numbers[-2:]) or (1,)), words.RunLoose(label=LABEL)]
    return said if _is_drafting(simulation) else [*said, words.RunLoose(text=text)]


def _undoings(simulation: Simulation) -> list[Message]:
    tasks = simulation.watch.read(TASKS).items()
    landed = [] if _is_drafting(simulation) else [task for _, task in tasks if task.work.merged]
    return [words.Undo(task.id) for task in landed]


def _is_drafting(simulation: Simulation) -> bool:
    """Then a new issue could take a number that the plan keeps for a draft."""
    return any(milestone.draft for milestone in simulation.plan.milestones)


_WORDS: dict[Upset, _Words] = {
    "swap": _swaps,
    "park": lambda run: [words.ParkTicket(task) for task in _in_flight(run)],
    "retry": lambda run: [words.RetryTicket(task.id) for task in _open_tickets(run)],
    "abort": lambda run: [words.AbortTicket(task) for task in _in_flight(run)],
    "pause": lambda _: [words.Pause(on=False), words.Pause(on=True)],
    "end-planning": lambda run: [words.EndPlanning(slug, "That will do.") for slug in _slugs(run)],
    "recommend": lambda run: [
        words.Recommend(slug, on) for slug in _slugs(run) for on in (True, False)
    ],
    "close-early": lambda run: [words.CloseOnTracker(slug) for slug in _slugs(run)],
    "begin-close": lambda run: [words.BeginClose(slug) for slug in _slugs(run)],
    "browse": _readings,
    "hand-off": lambda run: [words.HandOff(seat.voice.slug, seat.name) for seat in _tabs(run)],
    "hold": _holds,
    "priority": _priorities,
    "take": lambda run: [words.TakeTicket(task.id, not task.taken) for task in _open_tickets(run)],
    "loose": _loose_work,
    "undo": _undoings,
    "correct": _corrections,
    "tell": _tellings,
    "ask": _questions,
    "dismiss": _dismissals,
    "steer-stop": _steerings,
    "begin-again": lambda run: [first_word(each) for each in run.plan.milestones],
}
