from tests.repository import folder, git, home  # noqa: F401
