"""Reads the base branch's protection before a ticket starts, so that it does no work in vain."""

from actors.agent.job import Job
from actors.agent.terms import objection
from actors.config import Landing
from actors.ports.protection import Protection, ReadProtection
from actors.ports.request import request
from runtime import Context, Message, Step, Trouble, actor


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
                if trouble := forbidden(self.charge.config.landing, outcome):
                    self.end(ctx, "fail", trouble=trouble)
                else:
                    self.end(ctx, None, protection=outcome)
            case Trouble():
                self.halt(ctx, "read the protection of the base branch", outcome)


def forbidden(landing: Landing, protection: Protection) -> str:
    found = objection(landing, protection)
    return "It cannot land: {}.\nFix: {}".format(*found) if found else ""
