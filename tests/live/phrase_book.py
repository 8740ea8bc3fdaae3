"""What the scripted model does with the tickets of examples/live."""

import tomllib
from collections import Counter

from tests.checkout import ROOT
from tests.standins.model import bash, read, report, write

EXAMPLE = ROOT / "examples" / "live"
(MILESTONE,) = tomllib.loads((EXAMPLE / "plan.toml").read_text(encoding="utf-8"))["milestone"]
TICKETS = MILESTONE["ticket"]

QUESTION = {
    "kind": "design",
    "question": "Which language is the greeting in?",
    "choices": [
        {"label": "English", "effect": "It says hello."},
        {"label": "Welsh", "effect": "It says helo."},
    ],
    "recommended": "English",
}
ANSWER = "b: as my grandmother spoke it"
FINDING = "The toast has no exclamation mark."

FILES_AT_THE_END = {
    "greeting.txt": "helo\n",
    "farewell.txt": "hwyl, after helo\n",
    "thanks.txt": "diolch\n",
    "apology.txt": "sori\n",
    "toast.txt": "iechyd da!\n",
    "index.txt": "thanks.txt\napology.txt\n",
}


class PhraseBook:
    """The greeting has a question, the thanks fail their verify, and the toast gets a finding."""

    def __init__(self):
        self._attempts = Counter()

    def __call__(self, turn):
        ticket = next((each for each in TICKETS if each["title"] in turn.text), None)
        match turn.kind:
            case "draft-issues":
                return [report(kind="drafts", drafts=list(map(_draft, TICKETS)))]
            case "write-plan":
                return self._plan(turn, ticket)
            case "implement":
                return self._implement(turn, ticket)
            case "review" if "toast.txt" in ticket["files"]:
                is_flat = "!" not in (turn.cwd / "toast.txt").read_text()
                return [report(kind="findings", findings=[FINDING] * is_flat)]
            case "weigh-findings":
                *fix, _ = self._implement(turn, ticket)
                return [*fix, report(kind="dismissals", dismissals=[])]
            case "review" | "look-back" | "stop":
                return [report(kind="findings", findings=[])]
        raise AssertionError(f"the run should not need {turn.kind}:\n{turn.text}")

    def _plan(self, turn, ticket):
        asks = "greeting.txt" in ticket["files"] and ANSWER not in turn.text
        plan = {"text": f"Write {ticket['files'][0]}.", "files": ticket["files"]}
        return [report(kind="plan", **plan, questions=[QUESTION] * asks)]

    def _implement(self, turn, ticket):
        name = ticket["files"][0]
        assert name != "greeting.txt" or f": {ANSWER}" in turn.text
        self._attempts[turn.cwd] += 1
        is_first = self._attempts[turn.cwd] == 1
        text = FILES_AT_THE_END[name]
        if name == "farewell.txt":
            text = f"hwyl, after {(turn.cwd / 'greeting.txt').read_text()}"
        elif is_first:
            text = {"thanks.txt": "DRAFT\n", "toast.txt": "iechyd da\n"}.get(name, text)
        actions = _replace(turn, name, text)
        if is_first and "index.txt" in ticket["files"]:
            index = turn.cwd / "index.txt"
            actions += _replace(
                turn, "index.txt", f"{index.read_text() if index.exists() else ''}{name}\n"
            )
        subject = ticket["title"] if is_first else f"Mend {name}"
        return [
            *actions,
            bash("git add -A"),
            bash(f'git commit -m "{subject}"'),
            report(kind="implemented", decisions=f"Wrote {name}."),
        ]


def _replace(turn, name, text):
    return [read(name)] * (turn.cwd / name).exists() + [write(name, text)]


def _draft(ticket):
    after = ticket.get("blocked_by", [])
    return {
        "title": ticket["title"],
        "body": ticket["body"],
        "files": ticket["files"],
        "after": after,
    }
