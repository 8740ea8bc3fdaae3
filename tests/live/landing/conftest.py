import pytest

pytest.register_assert_rewrite("tests.live.landing.scene")

from tests.live.landing.scene import new_scene  # noqa: E402


@pytest.fixture
def scene():
    with new_scene() as made:
        yield made
