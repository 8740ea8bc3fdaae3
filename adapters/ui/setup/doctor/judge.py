"""The judge's model, which is really asked: nothing else shows a wrong name or a lapsed login."""

from actors.base.items import Choice, Question
from actors.ports.judge import Judge, Verdict
from adapters.ports.assistant.claude.print_mode import NoAnswerError
from adapters.ports.judge.model import ModelJudge
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.check_results import CheckResult, ok, warning
from adapters.support.errors import SetupError

_CHOICES = (Choice("tabs", "Tabs", ""), Choice("spaces", "Spaces", ""))
_SAMPLE = Judge(Question("plan", "How do I indent?", _CHOICES), "Please go with spaces.", False)


async def check_judge(home: Home, settings: Settings) -> list[CheckResult]:
    """At worst a warning, since the rules judge without it."""
    model = settings.setup.judge.model
    try:
        verdict = await ModelJudge(home, lambda: settings).read(_SAMPLE)
    except (NoAnswerError, SetupError) as error:
        cause = error.cause if isinstance(error, SetupError) else error
        fix = "see that `claude` runs and is logged in, and check judge.model and judge.timeout"
        return [warning("judge", f"only the rules will read your answers: {cause}", fix)]
    if verdict != Verdict("settled", "spaces"):
        fix = "set judge.model to another model, or remove it"
        return [warning("judge", f"{model} misread a plain answer", fix)]
    return [ok("judge", f"{model} read a sample answer")]
