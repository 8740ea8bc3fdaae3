"""The console's colours, for a dark and for a light terminal."""

from collections.abc import Mapping
from typing import Any

from textual.app import App
from textual.theme import Theme

DARK = Theme(
    name="huntaway-dark",
    dark=True,
    primary="#7aa2f7",
    success="#8fd08a",
    warning="#f0b860",
    error="#f7808e",
    foreground="#d8dee9",
    background="#14171f",
    surface="#1b1f2a",
    panel="#222736",
    variables={"faint": "#8b94a8", "rule": "#363d50", "selection": "#28324a"},
)
LIGHT = Theme(
    name="huntaway-light",
    dark=False,
    primary="#2456c4",
    success="#1b7036",
    warning="#945200",
    error="#bf2438",
    foreground="#1f2430",
    background="#fcfcfa",
    surface="#f3f4f6",
    panel="#e9ebef",
    variables={"faint": "#5f6778", "rule": "#cdd2dc", "selection": "#dde7fb"},
)
THEMES = {"dark": DARK, "light": LIGHT}

_LIGHT_BACKGROUNDS = ("7", "15")


def switch_theme(app: App[Any]) -> None:
    app.theme = (LIGHT if app.current_theme.dark else DARK).name


def fitting(environment: Mapping[str, str]) -> str:
    """Some terminals name their background's colour in COLORFGBG."""
    background = environment.get("COLORFGBG", "").rpartition(";")[2]
    return "light" if background in _LIGHT_BACKGROUNDS else "dark"
