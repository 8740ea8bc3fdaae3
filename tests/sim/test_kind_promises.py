"""What is promised of several kinds can fail: a bug is planted for each part."""

import pytest

from actors.base.config import Sessions
from actors.session.quota import Quota, UseKind
from actors.session.start import StartSession
from actors.session.usage import SitOutLimit
from adapters.testkit import Transcript

BOTH = ["claude", "codex"]


def holds_every_kind_for_one(patch):
    patch.setattr(Quota, "_accounts_of", lambda quota, role: [*quota.accounts.values()])


def never_falls_back(patch):
    tell = SitOutLimit._tell

    def as_if_alone(self, config, ctx):
        self.is_replaceable = False
        tell(self, config, ctx)

    patch.setattr(SitOutLimit, "_tell", as_if_alone)


def starts_on_the_limited_kind(patch):
    on = StartSession.on

    def take_the_first(self, step, outcome, ctx):
        on(self, step, UseKind("claude") if isinstance(outcome, UseKind) else outcome, ctx)

    patch.setattr(StartSession, "on", take_the_first)


def resumes_on_the_default_kind(patch):
    start = StartSession.start

    def forget(self, ctx):
        start(self, ctx)
        self.kind = Sessions().kind if self.resumes else self.kind

    patch.setattr(StartSession, "start", forget)


def replaces_it_by_its_own_kind(patch):
    patch.setattr(SitOutLimit, "_wait", lambda self, wait, ctx: ctx.finish(UseKind(wait.kind)))


@pytest.mark.parametrize(
    ("kinds", "plant", "complaint"),
    [
        (BOTH, holds_every_kind_for_one, "no-idle-slot.*a kind of theirs is free"),
        (BOTH, never_falls_back, "progress.*sits a limit out"),
        (BOTH, starts_on_the_limited_kind, "no-waste.*starts on claude at its limit"),
        (BOTH, resumes_on_the_default_kind, "one-session.*is resumed on claude"),
        (["claude"], replaces_it_by_its_own_kind, "safe-close.*before its report"),
    ],
)
def test_a_planted_bug_breaks_the_promise(kinds, plant, complaint, monkeypatch):
    def play():
        t = Transcript()
        t.configure(sessions={"kinds": {"agent": kinds, "reviewer": kinds}})
        t.ticket(1)
        t.begin()
        t.outside.usage_limit("2h", kind="claude")
        t.passes("10m")
        t.outside.restart_herdr()
        t.passes("30m")
        t.check()

    play()
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        play()
