import pytest

from adapters.project.plans.read import read_plan
from adapters.support.reading.place import InputError


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Saves text or bytes under a file name, and reads the plan in it."""
    folder = tmp_path_factory.mktemp("plans")

    def read(content, name="plan.toml"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_plan(path)

    return read


@pytest.fixture(scope="session")
def refusal(read):
    """The message with which some content is refused, from the file's name on."""

    def refusal(content, name="plan.toml"):
        with pytest.raises(InputError, match=name) as caught:
            read(content, name)
        message = str(caught.value)
        return message[message.index(name) :]

    return refusal
