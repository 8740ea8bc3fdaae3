"""Tasks, and what became of a transition, in lines for a terminal."""

import time
from collections.abc import Iterable, Sequence

from adapters.daemon.board_tools.envelope import Json
from adapters.support.text import counted, one_line
from adapters.ui.cli.printing import clipped, echo, echo_wrapped
from adapters.ui.cli.tasks.asking import short
from runtime import SECOND


def moment(at: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at // SECOND))


def print_fields(title: str, fields: Iterable[tuple[str, object]]) -> None:
    """A field that is empty has no line."""
    echo_wrapped(_quoted(title), "* ", bold=True)
    for label, value in fields:
        if value:
            echo_wrapped(str(value), f"  {label + ':':<10}")


def print_card(context: Json) -> None:
    item, roles = context["item"], {note["key"]: note["role"] for note in context.get("schema", ())}
    role = ", ".join(filter(None, (item["role"], item.get("stage"))))
    leases = context.get("resourceLeases", ())
    print_fields(
        item["title"],
        (
            ("Id", item["id"]),
            (
                "Role",
                f"{role} (cancelled)" if item.get("cancelled") and not item.get("stage") else role,
            ),
            ("Blocked", _block(item)),
            ("Claim", one_line(item.get("claim", {}).get("holder", ""))),
            ("Gate", _gate(context)),
            ("Missing", _notes((key, roles.get(key, "")) for key in context["missing"])),
            ("Guidance", context.get("guidance") and _quoted(context["guidance"])),
            ("Waits on", short(", ".join(context.get("blockers", ())))),
            ("Leases", ", ".join(map(lease_in_words, leases))),
            ("Next", _next(context)),
        ),
    )
    if description := item.get("description"):
        echo()
        echo_wrapped(description, "  | ")


def print_transition(result: Json) -> None:
    echo(f"OK {result['previousRole']} -> {result['newRole']}")
    for each in result["cascades"]:
        move = f"{each.get('previousRole', '')} -> {each['targetRole']}".strip()
        fate = f"also moved {move}" if each["applied"] else f"stays ({_hindrance(each)})"
        echo_wrapped(f"{_quoted(each['title'])} {fate}", "  Cascade: ")
    if unblocked := result["unblocked"]:
        echo_wrapped(", ".join(_quoted(each["title"]) for each in unblocked), "  Unblocked: ")
    if notes := result["expectedNotes"]:
        echo_wrapped(_notes((each["key"], each["role"]) for each in notes), "  Next phase notes: ")
    for each in (result, *result["cascades"]):
        for warning in each.get("warnings") or ():
            echo_wrapped(_violation(warning), "  Warning: ", fg="yellow")


def print_table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The last column takes the room that is left. One that is empty takes none."""
    cleaned = [[one_line(cell) for cell in row] for row in rows]
    *columns, last = (each for each in zip(heads, *cleaned, strict=True) if any(each[1:]))
    padded = ([cell.ljust(max(map(len, column)) + 2) for cell in column] for column in columns)
    for place, (*cells, text) in enumerate(zip(*padded, last, strict=True)):
        lead = "".join(cells)
        echo(lead + clipped(text, len(lead)), dim=not place)


def print_runs(runs: Iterable[Json]) -> None:
    rows = [
        (
            each.get("slug") or short(each["runId"]),
            each["state"],
            each.get("coordinator", ""),
            each.get("title", ""),
        )
        for each in runs
    ]
    print_table(("run", "state", "coordinator", "title"), rows)


def lease_in_words(lease: Json) -> str:
    holder, until = short(lease["holderItemId"]), moment(lease["expiresAt"])
    return f"{one_line(lease['key'])}, held by {holder} until {until}"


def _quoted(text: str) -> str:
    return f'"{one_line(text)}"'


def _notes(notes: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{one_line(key)} ({role})" for key, role in notes)


def _violation(violation: Json) -> str:
    key, seat, finding = violation["key"], violation["seat"], violation["finding"]
    waiver = ", which its note waives" if violation.get("waived") else ""
    return one_line(f"{key} is not independent of {seat} ({finding}){waiver}")


def _hindrance(cascade: Json) -> str:
    causes = (
        *(cascade.get("resources") or ()),
        *map(short, cascade.get("blockers") or ()),
        *(note["key"] for note in cascade.get("missing") or ()),
    )
    return one_line(": ".join(filter(None, (cascade["reason"], ", ".join(causes)))))


def _block(item: Json) -> str:
    reason: str = item.get("blockedReason", "")
    if not (decision := item.get("decisionId")):
        return reason
    return f"{reason}: {decision} {'is settled' if item['resumable'] else 'waits in the inbox'}"


def _gate(context: Json) -> str:
    if not context.get("nextRole"):
        return ""
    if context["canAdvance"]:
        return "OPEN"
    missing, blockers = context["missing"], context.get("blockers")
    causes = (
        *([f"{counted(len(missing), 'required note')} missing"] if missing else []),
        *map(_violation, context.get("violations", ())),
        *([f"{counted(len(blockers), 'blocker')} unmet"] if blockers else []),
    )
    return f"BLOCKED - {'; '.join(causes) or 'a resource is held'}"


def _next(context: Json) -> str:
    item = context["item"]
    if mover := item.get("movedBy"):
        return "" if item["role"] == "terminal" else f"{mover} moves it"
    if target := context.get("nextRole"):
        return f"start -> {target}"
    if item["role"] == "terminal":
        return "reopen -> queue"
    if item.get("resumable") is False:
        return "answer its question, then resume"
    return f"resume -> {item['previousRole']}" if "previousRole" in item else ""
