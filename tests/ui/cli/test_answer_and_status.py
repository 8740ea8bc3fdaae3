"""How `answer` reads its arguments, and how `status` lays a ticket out."""

import pytest

from actors.base.items import Choice, Question
from actors.base.words import Say
from actors.items.keeper import _with_its_choice
from adapters.ui.cli.inbox import _joined
from adapters.ui.cli.status import _print_tickets
from adapters.views import shapes

QUESTION = Question("change", "?", (Choice("land", "Land", ""), Choice("change", "Change", "")))


@pytest.mark.parametrize(
    ("arguments", "choice", "words"),
    [
        (("a", "Restore both settings."), "land", "Restore both settings."),
        (("B", "No mocks, please?"), "change", "No mocks, please?"),
        (("a", "better", "idea"), "", "a better idea"),
        (("a", "typo"), "", "a typo"),
        (("I", "doubt it"), "", "I\ndoubt it"),
    ],
)
def test_only_a_letter_before_a_quoted_text_is_a_choice(arguments, choice, words):
    assert _with_its_choice(Say("q", _joined(arguments)), QUESTION) == Say("q", words, choice)


def test_what_a_ticket_waits_on_stands_under_its_stage(capsys):
    facts = ("m1", "One", "reviewed", "you", None, None, None, False, False)
    _print_tickets([shapes.Ticket(900001, *facts, review="disputed")])
    _, row, waits = capsys.readouterr().out.splitlines()
    assert row.index("disputed") == waits.index("waits on")
