"""gh: whether it is there, logged in and allowed."""

from adapters.doctor.finding import Finding
from adapters.github import check_access
from adapters.project.settings import Setup


async def check_github(setup: Setup) -> list[Finding]:
    access = await check_access(setup)
    return [Finding(name="gh", state=access.state, detail=access.detail, fix=access.fix)]
