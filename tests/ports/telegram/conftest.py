import pytest

from tests.standins.telegram import TelegramStandIn


@pytest.fixture
def telegram():
    with TelegramStandIn() as standin:
        yield standin
