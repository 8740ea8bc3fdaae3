"""A light program in Claude Code's place, which does its tickets by rote and keeps a diary.

It takes the same flags, runs the same hooks, has an inbox socket and resumes a conversation. It
reports through the function behind the report tool: an MCP server each would cost too much.
"""

import fcntl
import json
import os
import queue
import random
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from adapters.ports.assistant.core.events import ToolOffered
from adapters.ports.assistant.core.mailbox import MailboxError, open_folder, submit
from tests.soak import cues, diary, rote

HEADING = re.compile(r"\[huntaway (\d+)\] ([a-z-]+)")
FOLLOW_UPS = ("notice", "remind", "answers")
RECAP = "This was the instruction:\n\n"


class Agent:
    def __init__(self, flags):
        self.name = flags["-n"]
        self.conversation = flags.get("--resume") or flags["--session-id"]
        self.is_resumed = "--resume" in flags
        self.settings = json.loads(Path(flags["--settings"]).read_text())
        (server,) = json.loads(Path(flags["--mcp-config"]).read_text())["mcpServers"].values()
        self.token = Path(server["args"][-1])
        self.desk = Path(os.environ["CLAUDE_CONFIG_DIR"])
        self.habits = json.loads((self.desk / "habits.json").read_text())
        self.inbox = self.desk / f"{os.getpid()}.sock"
        self.transcript = self.desk / f"{self.conversation}.jsonl"
        self.prompts = queue.SimpleQueue()

    def run(self):
        signal.signal(signal.SIGHUP, self._end)
        signal.signal(signal.SIGTERM, self._end)
        if self.is_resumed and self._obeys("lose-conversation"):
            sys.exit(f"No conversation found with session ID: {self.conversation}")
        self._note("launched", has_twin=not self._is_alone(), is_resumed=self.is_resumed)
        listener = socket.socket(socket.AF_UNIX)
        self.inbox.unlink(missing_ok=True)
        listener.bind(str(self.inbox))
        listener.listen()
        threading.Thread(target=self._read_inbox, args=[listener], daemon=True).start()
        threading.Thread(target=self._read_keys, daemon=True).start()
        print(self.name)  # herdr may have looked too early, and looks again only at new text
        self._show("idle")
        self._hook("SessionStart", source="resume" if self.is_resumed else "startup")
        folder = open_folder(self.token)
        folder.record(ToolOffered())
        folder.ring()
        try:
            while True:
                self._take_turn(*self.prompts.get())
        except Exception as error:  # huntaway would replace the session, and so hide this
            self._note("crashed", why=f"{error!r} {getattr(error, 'stderr', '')}")
            raise

    def do(self, step, said):
        """Gives the step's report, and the words that it passes on."""
        if (self.desk / "cues").exists():
            return cues.follow(self.desk, step), []
        return rote.do(self.desk, step, said, self.habits["strays"])

    def _is_alone(self):
        """The lock lasts as long as the process. One that is on its way out gets a moment."""
        lock = os.open(self.desk / f"{self.name}.lock", os.O_WRONLY | os.O_CREAT)
        for _ in range(20):
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            time.sleep(0.1)
        return False

    def _read_inbox(self, listener):
        while True:
            with listener.accept()[0] as sender, sender.makefile("rb") as lines:
                if (line := lines.readline()).endswith(b"\n"):
                    self.prompts.put((json.loads(line)["message"]["content"], time.time()))

    def _read_keys(self):
        with suppress(OSError):
            for line in sys.stdin:
                self.prompts.put((line.strip(), time.time()))

    def _take_turn(self, prompt, arrived):
        if '"block"' in self._hook("UserPromptSubmit", prompt=prompt):
            return
        if fetch := re.search(r"^\[huntaway \d+\] Run `(.*)`", prompt):
            prompt = subprocess.run(fetch[1], shell=True, capture_output=True, text=True).stdout
        for text in filter(HEADING.match, re.split(r"(?m)^(?=\[huntaway \d+\] )", prompt)):
            self._hear(text, arrived)
        self._show("busy")
        step, said, is_open = self._step()
        if is_open:
            self._work(step, said)
        self._hook("Stop")
        self._show("idle")

    def _hear(self, text, arrived):
        message, kind = HEADING.match(text).groups()
        body = text.partition("\n")[2]
        step = body.partition(RECAP)[2] if kind in FOLLOW_UPS else body
        # A recap is news only if the agent died between its receipt and its first thought.
        is_new = kind not in FOLLOW_UPS or bool(step and step.strip() != self._step()[0].strip())
        heard = {"message": int(message), "kind": kind, "is_new_step": is_new, "arrived": arrived}
        self._note("heard", words=rote.WORD.findall(text), **heard)
        self._remember(kind="step" if is_new else kind, text=step if is_new else body)

    def _step(self):
        """The latest instruction, all that was said since, and whether a report is due."""
        step, said, is_open = "", "", False
        for line in self.transcript.read_text().splitlines() if self.transcript.exists() else ():
            entry = json.loads(line)
            if entry["kind"] == "step":
                step, said = entry["text"], ""
            said += entry["text"]
            is_open = entry["kind"] != "reported" and (is_open or entry["kind"] != "notice")
        return step, said, is_open

    def _work(self, step, said):
        time.sleep(random.uniform(*self.habits["seconds"]))
        while any(re.search(pattern, step) for pattern in self.habits["endless"]):
            self._note("busy")
            signal.pause()
        report, words = self.do(step, said)
        kind, began = report["kind"], time.time()
        try:
            if not self._obeys(f"lose-{kind}"):
                submit(open_folder(self.token), report)
        except MailboxError as refusal:
            self._note("refused", kind=kind, why=str(refusal))
            return
        self._note("reported", kind=kind, words=words, began=began)
        self._remember(kind="reported", text="")

    def _obeys(self, mark):
        """A saboteur leaves a mark for this, and the first to take it away obeys."""
        with suppress(FileNotFoundError):
            (self.desk / mark).unlink()
            return True
        return False

    def _hook(self, event, **fields):
        call = {"hook_event_name": event, "transcript_path": str(self.transcript), **fields}
        return self._call(self.settings["hooks"][event][0]["hooks"][0], call)

    def _call(self, hook, call):
        env = os.environ | self.settings["env"] | {"CLAUDE_CODE_MESSAGING_SOCKET": str(self.inbox)}
        given = {"input": json.dumps(call), "env": env, "text": True, "capture_output": True}
        return subprocess.run(hook["command"], shell=True, **given).stdout

    def _show(self, status):
        """In its listing, in the title that herdr reads, and as its status line would."""
        listing = self.desk / "sessions" / f"{os.getpid()}.json"
        listing.write_text(json.dumps({"status": status}))
        try:
            print(f"\033]0;{'⠋' if status == 'busy' else '✳'} {self.name}\007", end="", flush=True)
        except OSError:  # its terminal has hung up, and the signal is still on its way
            self._end()
        if status == "idle":
            window = {"used_percentage": 10, "resets_at": self.habits["window_resets_at"]}
            shown = {"context_window": {"used_percentage": 5}, "rate_limits": {"five_hour": window}}
            self._call(self.settings["statusLine"], shown | {"session_id": self.conversation})

    def _remember(self, **entry):
        diary.append(self.transcript, entry)

    def _note(self, event, **fields):
        who = {"session": self.name, "conversation": self.conversation, "pid": os.getpid()}
        diary.note(self.desk, event, **who, **fields)

    def _end(self, *_):
        self._note("ended")
        os._exit(0)


def main(kind=Agent):
    if sys.argv[1:] == ["--version"]:
        print("2.1.358 (scripted)")
        return
    kind(dict(zip(sys.argv[1::2], sys.argv[2::2], strict=True))).run()
