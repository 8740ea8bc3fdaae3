"""What huntaway takes from its environment, and hands to no program that it starts."""

from collections.abc import Mapping

TELEGRAM_TOKEN = "HUNTAWAY_TELEGRAM_TOKEN"
SECRETS = (TELEGRAM_TOKEN,)


def without_secrets(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in SECRETS}
