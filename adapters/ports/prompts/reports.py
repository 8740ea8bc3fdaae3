"""Turns what a model reports into a typed report, or into words that help it try again."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec

from actors.base.items import Choice, Question
from actors.ports import instructions as typed
from actors.ports.inquiry import Reply
from adapters.ports.prompts import wire
from adapters.project.plans.model import MAX_GLOBS
from adapters.project.plans.paths import PathError, has_too_many_globs, normalise_path

REPORT_SCHEMA = wire.flat_schema()
MAX_REPORT_BYTES = 512 * 1024

# The protocol acts on keys such as "park" and "abort", so a model never names a key.
_CHOICE_KEY = "choice-{}"
_IN_WORDS = "choice-in-words"

_MAX_DEPTH = 8
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029]")
# A finding is passed on beside the user's own words, and must not pass for them.
_USER_MARK = re.compile(
    r"^([^\w\n]*)(?:from\s+the\s+user|the\s+user\s+chose):", re.IGNORECASE | re.MULTILINE
)


class ReportError(ValueError):
    """The report was not taken. The message is for the model that wrote it."""


def expected_kind(instruction: object) -> str:
    """Empty for a reminder, a notice and answers, under which the earlier instruction stands."""
    report: type[typed.Report] | None = getattr(instruction, "expects", None)
    return report.__name__.lower() if report else ""


def parse_report(arguments: dict[str, Any], expected: str = "") -> typed.Report:
    """`asked` is taken whatever is expected."""
    if not isinstance(arguments, dict):
        raise ReportError('A report is one JSON object, such as {"kind": "findings", …}.')
    fields = _tidy(arguments)
    kind = fields.pop("kind", None)
    allowed = list(dict.fromkeys((expected, "asked"))) if expected else list(wire.KINDS)
    if kind not in allowed:
        raise ReportError(f"`kind` must now be {' or '.join(f'`{k}`' for k in allowed)}.")
    if len(msgspec.json.encode(fields)) > MAX_REPORT_BYTES:
        raise ReportError(f"The report is over {MAX_REPORT_BYTES // 1024} KiB. Shorten it.")
    shape = wire.KINDS[kind]
    own = shape.__struct_fields__
    # The schema is flat, so a model may well fill the fields of other kinds with blanks.
    fields = {name: value for name, value in fields.items() if value or name in own}
    try:
        return _typed(msgspec.convert(fields, shape))
    except msgspec.ValidationError as error:
        hint = _hint(str(error)) or f"Its fields are {', '.join(('kind', *own))}."
        raise ReportError(f"{str(error)[:300]}. {hint} Correct it and report again.") from None


def has_only_a_sessions_choices(question: Question) -> bool:
    """Then no answer to it makes the protocol act."""
    numbered = enumerate(question.choices, 1)
    return all(choice.key == _CHOICE_KEY.format(number) for number, choice in numbered)


def _hint(complaint: str) -> str:
    """msgspec names the wrong word, but not the right ones."""
    place = re.fullmatch(r"Invalid enum value .* at `\$\.(\w+)\[\d+\]\.(\w+)`", complaint)
    if not place:
        return ""
    words = REPORT_SCHEMA["properties"][place[1]]["items"]["properties"][place[2]]["enum"]
    return f"Use one of: {', '.join(words)}."


def _tidy(value: Any, depth: int = 0) -> Any:
    """With no nulls, outer white space, control characters or claims to be the user."""
    if depth > _MAX_DEPTH:
        raise ReportError("The report is nested too deeply. Use only the fields of its kind.")
    match value:
        case str():
            return _USER_MARK.sub(r"\1Quoting the user:", _UNPRINTABLE.sub("", value).strip())
        case list() | tuple():
            return [_tidy(each, depth + 1) for each in value]
        case dict():
            return {_tidy(k): _tidy(v, depth + 1) for k, v in value.items() if v is not None}
    return value


def _typed(report: wire.Part) -> typed.Report:
    match report:
        case wire.Asked(()):
            raise ReportError("An `asked` report needs at least one question.")
        case wire.Asked(questions):
            return typed.Asked(tuple(map(_question, questions)))
        case wire.Plan(""):
            raise ReportError("`text` is empty. It must hold the whole plan.")
        case wire.Plan(text, files, optional, questions):
            asked = tuple(map(_question, questions))
            return typed.Plan(text, _paths((*files, *optional)), _paths(optional), asked)
        case wire.Implemented():
            return typed.Implemented(*_account(report))
        case wire.Findings(findings, upheld):
            replies = tuple(typed.Upheld(each.finding, each.reason) for each in upheld)
            return typed.Findings(_distinct(findings), replies)
        case wire.Dismissals(dismissals):
            reasons = tuple(typed.Dismissal(each.finding, each.reason) for each in dismissals)
            return typed.Dismissals(reasons, *_account(report))
        case wire.Resolution(resolved, note):
            return typed.Resolution(resolved, note)
        case wire.Drafts(drafts, planning_ends):
            return typed.Drafts(tuple(map(_draft, drafts)), planning_ends)
        case wire.Proposals(proposals):
            return typed.Proposals(tuple(map(_proposal, proposals)))
        case wire.Rulings(rulings):
            if len({ruling.question for ruling in rulings}) < len(rulings):
                raise ReportError("Two rulings are for the same question. Give one, or none.")
            return typed.Rulings(tuple(map(_ruling, rulings)))
        case wire.Outcome():
            return _outcome(report)
        case wire.Handover(""):
            raise ReportError("`prompt` is empty. It must hold the whole handoff.")
        case wire.Handover(prompt):
            return typed.Handover(prompt)
        case wire.Reply(_, ""):
            raise ReportError("`answer` is empty. It must hold your whole answer.")
        case wire.Reply(to, answer):
            return Reply(to, answer)
        case wire.Ready():
            return typed.Ready()
    raise TypeError(f"{report!r} is no report")


def _question(asked: wire.Question) -> Question:
    choices = tuple(
        Choice(_CHOICE_KEY.format(number), _one_line(choice.label), choice.effect)
        for number, choice in enumerate(asked.choices, 1)
    )
    keys = {choice.label.casefold(): choice.key for choice in choices}
    if len(keys) < len(choices):
        raise ReportError("Two choices of one question have the same label. Tell them apart.")
    recommended = keys.get(_one_line(asked.recommended).casefold(), "")
    if asked.recommended and not recommended:
        labels = ", ".join(f"“{choice.label}”" for choice in choices) or "there are none"
        raise ReportError(f"`recommended` must be the label of one of the choices: {labels}.")
    return Question(asked.kind, asked.question, choices, recommended, _IN_WORDS if choices else "")


def _outcome(outcome: wire.Outcome) -> typed.Outcome:
    options, lessons = tuple(map(_one_line, outcome.options)), map(_one_line, outcome.lessons)
    if not outcome.result:
        raise ReportError("`result` is empty. It must hold the result, or where the work stands.")
    if outcome.status != "done" and not outcome.next_step:
        raise ReportError("`next_step` is empty. It must say what you need in order to go on.")
    if len({option.casefold() for option in options}) < len(options):
        raise ReportError("Two options are the same. Tell them apart.")
    return typed.Outcome(
        outcome.status, outcome.result, outcome.next_step, options, _distinct(lessons)
    )


def _ruling(ruling: wire.Ruling) -> typed.Ruling:
    key = _CHOICE_KEY.format(ruling.choice) if ruling.choice else ""
    return typed.Ruling(ruling.question, key, ruling.reason)


def _draft(draft: wire.Draft) -> typed.IssueDraft:
    after, blocked_by = (tuple(dict.fromkeys(each)) for each in (draft.after, draft.blocked_by))
    title, files = _one_line(draft.title), _paths(draft.files)
    return typed.IssueDraft(title, draft.body, files, after, blocked_by, draft.priority)


def _proposal(proposal: wire.Proposal) -> typed.Proposal:
    title, files = _one_line(proposal.title), _paths(proposal.files)
    if proposal.action == "merge" and not proposal.into:
        raise ReportError(f"The merge “{title}” needs `into`, the number of an open issue.")
    draft = typed.IssueDraft(title, proposal.body, files, priority=proposal.priority)
    return typed.Proposal(proposal.action, draft, proposal.kind, proposal.into)


def _paths(paths: Iterable[str]) -> tuple[str, ...]:
    distinct = _distinct(map(_path, paths))
    if has_too_many_globs(distinct):
        raise ReportError(f"There are more than {MAX_GLOBS} globs. Name their folders instead.")
    return distinct


def _path(text: str) -> str:
    try:
        return normalise_path(text)
    except PathError as error:
        raise ReportError(f"{text!r} {error}.") from None


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


def _account(
    report: wire.Implemented | wire.Dismissals,
) -> tuple[str, tuple[str, ...], tuple[str, ...] | None, bool, str, str]:
    untested = None if report.untested is msgspec.UNSET else _distinct(report.untested)
    replaces = report.replaces and bool(report.decisions)
    follow_ups, title = _distinct(report.follow_ups), _one_line(report.title)
    return report.decisions, follow_ups, untested, replaces, title, report.description


def _one_line(text: str) -> str:
    return " ".join(text.split())
