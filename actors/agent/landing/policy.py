"""How a change lands: the config where it says, and else the base branch's protection."""

from actors.agent.work.job import Job
from actors.base.config import Landing
from actors.ports.forge import Method, Protection, ReadProtection, by_pull_request
from actors.ports.request import request
from runtime import Context, Message, Step, Trouble, actor


def merge_method(landing: Landing, protection: Protection) -> Method:
    """Only for a config that `objection` lets pass."""
    return protection.methods[0] if landing.method == "auto" else landing.method


def objection(landing: Landing, protection: Protection) -> tuple[str, str] | None:
    """Why no change could land under this config, and what mends that."""
    if protection.read_only and not protection.from_fork:
        cause = "this login may not write to the repository, so it can push no branch there"
        return cause, "run `gh repo fork --remote`, and then `huntaway init --force`"
    if protection.pull_request and landing.mode == "direct":
        why = f" (it needs {', '.join(protection.other_rules)})" if protection.other_rules else ""
        takes = "a fork can land only by" if protection.from_fork else "the base branch takes only"
        cause = f'{takes} pull requests{why}, but landing.mode is "direct"'
        return cause, "remove landing.mode from huntaway.toml"
    if not by_pull_request(landing, protection) or protection.read_only:
        return None
    if not protection.methods:
        cause = "the repository and the rules of the base branch have no merge method in common"
        return cause, "allow one on GitHub"
    if landing.method not in ("auto", *protection.methods):
        allowed = " or ".join(protection.methods)
        cause = (
            f'the base branch merges only by {allowed}, but landing.method is "{landing.method}"'
        )
        return cause, "remove landing.method from huntaway.toml"
    return None


# Reads the base branch's protection before a ticket starts, so that it does no work in vain.


class Read(Step, tag="protection.read"):
    pass


@actor("read-protection")
class ReadingProtection(Job):
    def start(self, ctx: Context) -> None:
        request(ctx, ReadProtection(), then=Read())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match outcome:
            case Protection():
                if outcome != Protection():
                    ctx.rule("week.protected")
                landing = self.charge.config.landing
                if trouble := forbidden(landing, outcome):
                    self.end(ctx, "fail", trouble=trouble)
                else:
                    keeps = landing.method == "rebase" and not by_pull_request(landing, outcome)
                    by_commit = keeps or self.task(ctx).work.by_commit
                    self.end(ctx, None, protection=outcome, by_commit=by_commit)
            case Trouble():
                self.halt(ctx, "read the protection of the base branch", outcome)


def forbidden(landing: Landing, protection: Protection) -> str:
    found = objection(landing, protection)
    return "It cannot land: {}.\nFix: {}".format(*found) if found else ""
