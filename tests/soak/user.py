"""The person in charge, who answers the inbox and now and then tells an agent something."""

import json
import threading

from tests.soak import rote

LOOK_SECONDS = 3


class User:
    """It goes on through any refusal, as a person would. Only what was taken counts as said."""

    def __init__(self, fleet, chance, *, tells=True):
        self._fleet, self._chance = fleet, chance
        self._stopping = threading.Event()
        habits = (self._answer, self._tell) if tells else (self._answer,)
        self._threads = [threading.Thread(target=self._repeat, args=[each]) for each in habits]
        self._seen, self._told = set(), set()

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _repeat(self, habit):
        while not self._stopping.wait(LOOK_SECONDS):
            habit()

    def _answer(self):
        if not (listed := self._run("inbox", "--json")):
            return
        inbox = json.loads(listed)
        for report in inbox["reports"]:
            self._see(report["id"], "report", f"{report['summary']} {report['text']}")
        for question in inbox["questions"]:
            self._see(question["id"], "question", question["text"])
            if asked := rote.WORD.search(question["text"]):
                word = rote.answer_word(int(asked[0].rpartition("-")[2]))
                self._say(word, "answer", question["id"], f"a: {word}")
            else:
                self._run("answer", question["id"], question["recommended"] or "a")

    def _tell(self):
        """Each agent once at most, since words that come late send a ticket back to its plan."""
        running = {}
        for entry in self._fleet.diary():
            if entry.event in ("launched", "ended") and entry.session.startswith("agent"):
                running[int(entry.session.rpartition("-")[2])] = entry.event == "launched"
        untold = [n for n, runs in running.items() if runs and n not in self._told]
        if due := [number for number in untold if number % rote.HAS_FINDING_EVERY == 1]:
            self._told.add(number := self._chance.choice(due))
            self._say(rote.note_word(number), "tell", str(number), rote.note_word(number))

    def _see(self, item, event, text):
        if (event, item) not in self._seen:
            self._seen.add((event, item))
            self._fleet.note(event, item=item, text=text, words=rote.WORD.findall(text))

    def _say(self, word, *command):
        if reply := self._run(*command):
            self._fleet.note("said", words=[word], reply=reply)

    def _run(self, *command):
        done = self._fleet.checkout.huntaway(*command, check=False)
        return done.stdout if done.returncode == 0 else ""
