"""Runs the check of an assignment."""

from actors.ports.repo import CHECK_TIME, Checked, RunCheck
from adapters.git import shell
from adapters.git.offsets import port_variables
from adapters.git.project import Project
from adapters.git.ticket import Ticket
from runtime import SECOND


async def run_check(project: Project, check: RunCheck) -> Checked:
    worktree = Ticket(project, check.workspace).folder
    env = shell.minimal_environment(project.git.env, check.env) | {
        "HUNTAWAY_WORKTREE": str(worktree)
    }
    env |= port_variables(project.home, worktree)
    ran = await shell.run(check.command, project.home.repository, env, CHECK_TIME / SECOND)
    if ran.code == 0:
        return Checked(True, ran.text.rstrip())
    return Checked(False, shell.failure_of(check.command, ran, CHECK_TIME).output)
