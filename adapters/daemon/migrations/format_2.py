"""From format 1, in which each agent landed its own ticket, to format 2, which has the lander.

Until format 2 is released, a change of a stored type extends this file: a field that goes or that
needs a value is an edit in `_RESHAPING`, and a step that goes is a reason in `_must_begin_again`.
"""

import sqlite3
from copy import deepcopy

from adapters.daemon.migrations.documents import Documents, Json, Reshaping, tagged

_LANDER = "lander"
_CLAUDE = "claude"  # the default kind, and the only one that told of its usage
_READ_THE_BOARD = {"type": "agent.wait"}  # any outcome at this step has an agent do that
_JOB_STEPS = ("agent.work", "agent.at-gate", "agent.record", "agent.record-later")

# Their effect may have happened or not. From the stage before, the new way looks first.
_UNSURE_STAGES = ("merging", "pushing")
_UNSURE_EVENTS = ("merge", "push")
# The release let a branch that an update had emptied go on to land. Now the user is asked.
_NEEDING_A_CHANGE = ("verifying", "awaiting_work_review", "reviewing", "reviewed", "accepted")
_ACCEPTED = ("accepted", "pushed", "opening_pr", "in_peer_review")
_WAIVED = " (waived by the user)"
_STEPS_GONE = ("agent.wait", "board.join-queue", "update.let-go-of-base", "review.stop-reviewer")


def migrate(db: sqlite3.Connection) -> None:
    run = Documents.read(db)
    tickets = {task["id"]: task for task in run.table("tasks") if task["number"]}
    in_merge_queue = _hand_over_merge_queue(run, tickets)
    sent_back = {
        key for key, ticket in tickets.items() if key not in in_merge_queue and _send_back(ticket)
    }
    for name, agent in run.of_kind("agent").items():
        is_overtaken = agent["charge"]["task"] in in_merge_queue | sent_back
        if (is_overtaken and _has_a_job(run, name)) or _must_begin_again(run, name):
            run.wake(name, at=_READ_THE_BOARD)
    for watch in run.of_kind("watch-checks").values():
        del watch["task"]
    _answer_removals_anew(run)
    _name_kinds(run)
    _split_the_account(run)
    run.reshape(_RESHAPING)
    run.write(db)
    _RESHAPING.apply_to_history(db)


# Work that was under way


def _hand_over_merge_queue(run: Documents, tickets: dict[str, Json]) -> set[str]:
    """The forge may merge these at any moment, so they stay `merging`, and the lander follows them.

    It thereby also learns of one that somebody has taken out of the queue meanwhile.
    """
    followed = set()
    agents = run.of_kind("agent")
    for name, follower in run.of_kind("follow-queue").items():
        task = follower["task"]
        limits = agents[tickets[task]["agent"]]["charge"]["config"]["limits"]
        then = {"type": "lander.in-merge-queue", "task": task, "tries": limits["review_loops"]}
        run.add_root(_LANDER, "lander")
        run.hand_over(name, _LANDER, then)
        followed.add(task)
    return followed


def _send_back(ticket: Json) -> bool:
    """Moves it to a stage from which it goes on rightly. Tells whether its stage has changed."""
    work, before = ticket["work"], ticket["stage"]
    if before == "pushing" and work["head"] not in work["own_heads"]:
        work["own_heads"].append(work["head"])
    if before in _UNSURE_STAGES:
        ticket["stage"] = ticket["origin"]
    if any(not each.endswith(_WAIVED) for each in work["dismissed"]):
        for field in ("stage", "origin"):
            if ticket[field] in _ACCEPTED:  # its reviewer is yet to hear the author's reasons
                ticket[field] = "awaiting_work_review"
    if not (work["patch"] or work["merged"]):
        for field in ("stage", "origin"):
            if ticket[field] in _NEEDING_A_CHANGE:
                ticket[field] = "executed"
    return bool(ticket["stage"] != before)


def _has_a_job(run: Documents, agent: str) -> bool:
    """Or the result of one. From any other step it comes to read the board by itself."""
    return any(wait["then"]["type"] in _JOB_STEPS for wait in run.waits_of(agent))


def _must_begin_again(run: Documents, agent: str) -> bool:
    """Whether it waits for what will not come, or is at a step that is gone."""
    own = run.waits_of(agent)
    if any(each["target"] in run.of_kind("weigh-findings") for each in own):
        return True
    of_its_job = [wait for each in own for wait in run.waits_of(each["target"])]
    for value in tagged([*own, *(wait["then"] for wait in of_its_job)]):
        match value:
            case {"type": step} if step in _STEPS_GONE:
                return True
            case {"type": "agent.result", "event": event} if event in _UNSURE_EVENTS:
                return True
    return False


def _answer_removals_anew(run: Documents) -> None:
    for mail in run.mail.values():
        match run.waits.get(mail["answers"]), mail["body"]:
            case {"request": {"type": "repo.remove-worktree"}}, {"type": "done"}:
                mail["body"] = {"type": "repo.removed"}


def _name_kinds(run: Documents) -> None:
    """The release had one kind, which the config of a session that runs still names."""
    kinds = {
        each["seat"]["name"]: running["config"]["sessions"]["kind"]
        for each in run.of_kind("session").values()
        if (running := each["tenure"]["running"])
    }
    for tab in run.table("tabs"):
        tab["kind"] = kinds.get(tab["seat"]["name"]) or next(iter(kinds.values()), _CLAUDE)
    for name, start in run.of_kind("start-session").items():
        steps = (wait["then"] for wait in run.waits_of(name))
        configs = (each for each in tagged(list(steps)) if each["type"] == "config.sessions")
        start["kind"] = next((each["kind"] for each in configs), "")
        if start["kind"] and (listed := run.rows.get(("tabs", start["seat"]["name"]))):
            listed["kind"] = start["kind"]


def _split_the_account(run: Documents) -> None:
    for quota in run.of_kind("quota").values():
        reserve = quota.pop("reserve")
        limits = {"type": "config.limits", "reserve": reserve["above"]}
        account = {field: quota.pop(field) for field in ("due", "timer", "question")}
        account |= {field: reserve[field] for field in ("windows", "waived")}
        account.update(is_limited=quota["holds_starts"], is_reserved=reserve["is_kept"])
        quota.update(
            accounts={_CLAUDE: {"type": "quota.account", **account}},
            reserve_timer=reserve["timer"],
            waiting=[{"type": "quota.waiter", "ask": n, "kind": _CLAUDE} for n in quota["waiting"]],
            config={"type": "config", "limits": limits},
            keeps_reserve=reserve["is_kept"],
        )
    errands = run.of_kind("errand")
    for name, wait in run.of_kind("sit-out-limit").items():
        errand = deepcopy(errands[run.actors[name]["parent"]])
        del wait["voice"]
        wait.update(seat=errand["seat"], config=errand["configured"]["config"])
        wait["is_replaceable"] = False


# Values. A mapping of the user's may have a key `type` too, so each edit looks at a second key.


def _task(task: Json) -> None:
    if "work" in task:
        task.pop("turn", None)


def _work(work: Json) -> None:
    """`proved` stays empty: no head of the release has passed in a clean checkout."""
    if "lost_races" not in work:
        return
    del work["lost_races"], work["issue_read_in_turn"], work["updated_in_turn"]
    work.update(findings=_findings(work), reviewer=work["reviews"] + 1)
    del work["found"], work["dismissed"]
    base, head = work["base"], work["head"]
    if work["patch"] and work["patch"] == work["reviewed_patch"]:
        work["last_review"] = {"type": "reviewed", "base": base, "head": head}
    work["pull_head"] = work["published"]  # the branch was pushed as it was
    if work["published"] and work["published"] == head:
        work["pull_base"] = base
    if work["merged"] and not work["merged_head"]:  # the base was moved straight to its head
        work.update(merged_onto=base, checks_on=work["merged"])
    if not (work["merged"] or work["published"]):
        work["protection"] = None  # reading it again also decides whether its commits are kept


def _findings(work: Json) -> list[Json]:
    """The release kept a dismissal as one text: the finding, and then the reason in brackets."""
    texts = dict.fromkeys((*work["found"], *work["findings"]))
    dismissed = {}
    for each in work["dismissed"]:
        text = max((t for t in texts if each.startswith(f"{t} (")), key=len, default=each)
        is_waived = each.endswith(_WAIVED)
        reason = "" if is_waived else each[len(text) + 2 : -1]
        dismissed[text] = {"state": "waived" if is_waived else "disputed", "reason": reason}
    fates = {text: {"state": "open" if text in work["findings"] else "fixed"} for text in texts}
    return [{"type": "finding", "text": text, **fate} for text, fate in (fates | dismissed).items()]


def _await_findings(step: Json) -> None:
    step.pop("session", None)


def _landing(landing: Json) -> None:
    landing["join"] = []


def _overlap(overlap: Json) -> None:
    overlap["by"] = "files"


def _denied(denied: Json) -> None:
    """The release gave these hints for every kind of assistant."""
    denied["hints"] = {
        "type": "assistant.denial-hints",
        "status_page": "https://status.claude.com/",
        "by_hand": "in Claude Code, with `!` before it",
    }


def _of_claude(value: Json) -> None:
    value["kind"] = _CLAUDE


def _await_quota(request: Json) -> None:
    request.update(kind=_CLAUDE, config={"type": "config"})


_RESHAPING = Reshaping(
    edits={
        "task": _task,
        "work": _work,
        "config.landing": _landing,
        "config.overlap": _overlap,
        "assistant.denied": _denied,
        "review.await-findings": _await_findings,
        "quota.await": _await_quota,
        "quota.due": _of_claude,
        "quota.ask-for-credits": _of_claude,
        "reserve.windows-shown": _of_claude,
    },
    retired=(
        *("board.join-queue", "board.leave-queue", "skip-update.must-update"),
        *("board.read-frontier", "board.frontier"),
    ),
)
