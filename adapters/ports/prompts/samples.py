"""Each instruction, full and bare, so that a template is tried before any session needs it."""

from msgspec.structs import replace

from actors.base.items import FROM_THE_USER, Choice, Question
from actors.ports import instructions as say
from actors.ports.inquiry import Inquiry
from actors.ports.issues import Issue

_FULL = say.Brief(7, "Read quoted fields", "A comma in quotes is text.", "Track quotes.", "1a2b3c4")
_BARE = say.Brief(7, "Read quoted fields", "", "", "1a2b3c4")
_ASSIGNMENT = ("T-1", "Sum up May", "Sum up the sales of May.", "A table by region", "Ann")
_FILES = ("src/reader.py",)
_NOTES = ("A quote at the end of a line is lost.", f"{FROM_THE_USER}Keep the old name.")
_CHOICES = (Choice("choice-1", "Keep it", "It is text."), Choice("choice-2", "Refuse it", ""))
_QUESTIONS = (
    Question("plan", "What of a quote that is never closed?", _CHOICES, "choice-1"),
    Question("design", "What is the new option called?"),
)
_ISSUES = (Issue(7, 1, _FULL.title, _FULL.body, _FILES), Issue(8, 1, "Skip a BOM", state="done"))
_TO_FILL = say.Publication(by_pull=True, templates=("## Why\n<!-- In a line -->",))
_OPEN = say.Publication("fix: read quotes", "## Why\nText", True, (), True, ("title",))

SAMPLES: tuple[say.Instruction, ...] = (
    say.WritePlan(_FULL, _FILES, _NOTES, _FILES, _NOTES),
    say.WritePlan(_BARE, ()),
    say.Implement(_FULL, _NOTES),
    say.Implement(_FULL, _NOTES, mends=True, decisions=_NOTES[:1], untested=_NOTES[:1]),
    say.Implement(_BARE),
    say.Implement(_FULL, publication=_TO_FILL),
    say.Implement(_FULL, _NOTES, mends=True, publication=_OPEN),
    say.Review(_FULL, "5d6e7f8", publication=_OPEN),
    say.Implement(replace(_FULL, issue=_FULL.body, since=_NOTES, stranger="ann")),
    say.Review(_FULL, "5d6e7f8", _NOTES[:1], _NOTES[1:], True, "0f1e2d3", "9a8b7c6", _NOTES[:1]),
    say.Review(_FULL, "5d6e7f8", earlier_base=_FULL.base, earlier_head="9a8b7c6"),
    say.Review(_FULL, "5d6e7f8", untested=_NOTES[:1], fixed=_NOTES[:1], unplanned=_FILES),
    say.Review(_FULL, "5d6e7f8", earlier_base=_FULL.base, earlier_head="5d6e7f8"),
    say.Review(_BARE, "5d6e7f8"),
    say.WeighFindings(_FULL, _NOTES[:1], _NOTES, _NOTES[:1], _NOTES[:1]),
    say.WeighFindings(_FULL, _NOTES[:1]),
    say.ResolveConflict(_FULL, "5d6e7f8", _FILES),
    say.DraftIssues("M1 Parser", "Read CSV files.", _NOTES, "## 1. Read quoted fields"),
    say.DraftIssues("M1 Parser", "", earlier="## 1. Read quoted fields", were_posted=True),
    say.DraftIssues("M1 Parser", "", existing=_ISSUES, outline="## 1. Detect the delimiter"),
    say.DraftIssues("M1 Parser", ""),
    say.SortFindings("M1 Parser", _NOTES[:1], _ISSUES),
    say.SortFindings("M1 Parser", _NOTES[:1]),
    say.CarryOut(*_ASSIGNMENT, ("sales.csv",), _NOTES, left_out=3, own_session=True),
    say.CarryOut(*_ASSIGNMENT),
    say.LookBack(_NOTES[:1]),
    say.LookBack(()),
    say.Stop(look_back=True),
    say.Stop(look_back=False),
    say.Advise(_FULL, _QUESTIONS, _NOTES),
    say.Advise(_BARE, _QUESTIONS[1:]),
    say.HostInbox("m1"),
    say.WriteHandoff(),
    say.TakeOver("The reader is done.\nThe writer is not begun."),
    say.Notice(_NOTES),
    Inquiry(_NOTES[1:], 12),
    say.Remind(),
    say.Answers(_NOTES),
)
