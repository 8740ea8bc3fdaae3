"""The twin of the coding assistant: sessions that read late, fall silent, stall and die."""

from adapters.sim.twins.assistant.hindrances import ClearsTab, Hinders, LogsIn, LosesModel
from adapters.sim.twins.assistant.mind import MINDS, Conduct, Mind
from adapters.sim.twins.assistant.port import AssistantTwin, FillsContext, LosesConnection
from adapters.sim.twins.assistant.scripts import Script
from adapters.sim.twins.assistant.tab import AnswersPrompt, PressesEsc, ShowsPrompt, Types

__all__ = [
    "MINDS",
    "AnswersPrompt",
    "AssistantTwin",
    "ClearsTab",
    "Conduct",
    "FillsContext",
    "Hinders",
    "LogsIn",
    "LosesConnection",
    "LosesModel",
    "Mind",
    "PressesEsc",
    "Script",
    "ShowsPrompt",
    "Types",
]
