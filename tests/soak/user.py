"""The person in charge, who answers the inbox and now and then tells an agent something."""

import json
import time

from adapters.daemon import api, client
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.views import shapes
from tests.soak import rote
from tests.soak.habit import Habits

LOOK_SECONDS = 3
AWAY_SECONDS = 120  # at most, for a session to be put to rest


class User(Habits):
    """It goes on through any refusal, as a person would. Only what was taken counts as said."""

    def __init__(self, fleet, chance):
        super().__init__(LOOK_SECONDS, self._answer, self._tell)
        self._fleet, self._chance = fleet, chance
        self._seen_at, self._told = {}, set()

    def _answer(self):
        if not (self._has_business() and (listed := self._run("inbox", "--json"))):
            return
        inbox = json.loads(listed)
        for report in inbox["reports"]:
            self._see(report["id"], "report", f"{report['summary']} {report['text']}")
        for question in inbox["questions"]:
            self._see(question["id"], "question", question["text"])
            if not (number := _asker(question["text"])):
                self._run("answer", question["id"], question["recommended"] or "a")
            elif not self._puts_off(question["id"], number):
                word = rote.answer_word(number)
                self._say(word, "answer", question["id"], f"a: {word}")

    def _has_business(self):
        """A glance, as the console takes. To start the command each time would cost far more."""
        home = Home(self._fleet.checkout.folder, self._fleet.checkout.state)
        try:
            inbox = client.call(home, api.PeekInbox(), shapes.Inbox)
        except SetupError:
            return False
        is_due = (not self._puts_off(each.id, _asker(each.text)) for each in inbox.questions)
        return bool(inbox.reports) or any(is_due)

    def _puts_off(self, question, number):
        """Every other question waits until its session has been closed."""
        seen_at = self._seen_at.get(("question", question))
        if seen_at is None or number % (2 * rote.ASKS_EVERY) != 1:
            return False
        return number in self._running() and time.time() - seen_at < AWAY_SECONDS

    def _tell(self):
        """Each agent once at most, since words that come late send a ticket back to its plan."""
        untold = sorted(self._running() - self._told)
        if due := [number for number in untold if number % rote.HAS_FINDING_EVERY == 1]:
            self._told.add(number := self._chance.choice(due))
            self._say(rote.note_word(number), "tell", str(number), rote.note_word(number))

    def _running(self):
        """The tickets whose author's session runs."""
        runs = {}
        for entry in self._fleet.diary():
            if entry.event in ("launched", "ended") and entry.session.startswith("agent"):
                runs[rote.ticket_of(entry.session)] = entry.event == "launched"
        return {number for number in runs if runs[number]}

    def _see(self, item, event, text):
        if (event, item) not in self._seen_at:
            self._seen_at[event, item] = time.time()
            self._fleet.note(event, item=item, text=text, words=rote.WORD.findall(text))

    def _say(self, word, *command):
        if reply := self._run(*command):
            self._fleet.note("said", words=[word], reply=reply)

    def _run(self, *command):
        done = self._fleet.checkout.huntaway(*command, check=False)
        return done.stdout if done.returncode == 0 else ""


def _asker(question):
    """Its ticket, or 0 if the question is huntaway's own."""
    return int(asked[0].rpartition("-")[2]) if (asked := rote.WORD.search(question)) else 0
