"""What the assistant is asked in order to bring a session back into its conversation."""

from actors.ports.assistant import AssistantRequest

RESUME_FLAG = "--resume"


class Resume(AssistantRequest, tag="assistant.resume"):
    """Gives the `Launch` arguments with which the session's latest launch goes on.

    It keeps its mail, its holds and its usage. `Failed` if it has no conversation, or still runs.
    """

    session: str


class AwaitResumed(AssistantRequest, tag="assistant.await-resumed"):
    """Gives `Done` once the session that was resumed can be reached, and can report."""

    retry = None

    session: str
