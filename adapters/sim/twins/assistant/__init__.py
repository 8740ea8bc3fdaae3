"""The twin of the coding assistant: sessions that read late, fall silent, stall and die."""

from adapters.sim.twins.assistant.mind import MINDS, Conduct, Mind
from adapters.sim.twins.assistant.port import AssistantTwin, FillsContext, LosesConnection
from adapters.sim.twins.assistant.scripts import Script
from adapters.sim.twins.assistant.tab import AnswersPrompt, PressesEsc, ShowsPrompt, Types

__all__ = [
    "MINDS",
    "AnswersPrompt",
    "AssistantTwin",
    "Conduct",
    "FillsContext",
    "LosesConnection",
    "Mind",
    "PressesEsc",
    "Script",
    "ShowsPrompt",
    "Types",
]
