"""The state of the herdr stand-in. A method `noun_verb` serves the API's `noun.verb`."""

import itertools
import re
import shlex
import threading
import time

from tests.standins.herdr_pane import KINDS, Pane

KEYS = {"enter": "\r", "esc": "\x1b", "ctrl+c": "\x03", "ctrl+u": "\x15"}


class RefusalError(Exception):
    def __init__(self, code, message=""):
        super().__init__(f"{code}: {message}")
        self.code = code


class Session:
    def __init__(self, env, protocol, saved=None):
        self.env, self.protocol = env, protocol
        self.notifications = []
        self.focused = None
        workspaces, tabs, panes, numbers = saved or ({}, {}, [], {})
        self.workspaces, self.tabs, self.numbers = dict(workspaces), dict(tabs), dict(numbers)
        self.panes = {}
        for pane_id, tab_id, cwd, label, name, session_id in panes:
            pane = self.panes[pane_id] = Pane(pane_id, tab_id, cwd, env, label)
            if session_id:  # with none of the flags that it was started with
                pane.name, pane.session_id = name, session_id
                pane.type(f"claude --resume {shlex.quote(session_id)}\r")

    def save(self):
        panes = [
            (p.id, p.tab_id, p.cwd, p.label, p.name, p.session_id) for p in self.panes.values()
        ]
        return dict(self.workspaces), dict(self.tabs), panes, dict(self.numbers)

    def tick(self):
        for pane in list(self.panes.values()):
            if pane.shell.poll() is None:
                pane.detect()
            else:
                self.pane_close(pane.id)

    def ping(self):
        version = {20: "0.8.2", 22: "0.9.3"}.get(self.protocol, "0.7.0")
        return {"version": version, "protocol": self.protocol, "capabilities": {}}

    def session_snapshot(self):
        lists = self.workspace_list() | self.tab_list() | self.pane_list() | self.agent_list()
        return {"snapshot": self.ping() | lists | {"focused_pane_id": self.focused}}

    def notification_show(self, title, body=None, sound="none"):
        self.notifications.append(title)
        return {"shown": False, "reason": "disabled"}

    def workspace_list(self):
        return {"workspaces": [{"workspace_id": w, "label": n} for w, n in self.workspaces.items()]}

    def workspace_create(self, cwd=None, label="", env=None, focus=False):
        workspace_id = self._next("w")
        self.workspaces[workspace_id] = label
        made = self.tab_create(workspace_id, cwd, "1", env)
        return made | {"workspace": {"workspace_id": workspace_id, "label": label}}

    def workspace_rename(self, workspace_id, label):
        _find(self.workspaces, workspace_id, "workspace")
        self.workspaces[workspace_id] = label

    def workspace_close(self, workspace_id):
        _find(self.workspaces, workspace_id, "workspace")
        for pane in [p for p in self.panes.values() if p.workspace_id == workspace_id]:
            self.pane_close(pane.id)

    def tab_list(self, workspace_id=None):
        tabs = [self.tab_get(tab_id)["tab"] for tab_id in self.tabs]
        return {"tabs": [tab for tab in tabs if workspace_id in (None, tab["workspace_id"])]}

    def tab_get(self, tab_id):
        label, count = _find(self.tabs, tab_id, "tab"), len(self._panes_in(tab_id))
        place = {"tab_id": tab_id, "workspace_id": tab_id.partition(":")[0]}
        return {"tab": place | {"label": label, "pane_count": count, "focused": False}}

    def tab_create(self, workspace_id=None, cwd=None, label="", env=None, focus=False):
        workspace_id = workspace_id or next(iter(self.workspaces), None)
        _find(self.workspaces, workspace_id, "workspace")
        tab_id = self._next(f"{workspace_id}:t")
        self.tabs[tab_id] = label
        return {"root_pane": self._open(tab_id, cwd, env)} | self.tab_get(tab_id)

    def tab_rename(self, tab_id, label):
        _find(self.tabs, tab_id, "tab")
        self.tabs[tab_id] = label

    def tab_close(self, tab_id):
        _find(self.tabs, tab_id, "tab")
        for pane in self._panes_in(tab_id):
            self.pane_close(pane.id)

    def pane_list(self, workspace_id=None):
        panes = self.panes.values()
        return {"panes": [p.record() for p in panes if workspace_id in (None, p.workspace_id)]}

    def pane_get(self, pane_id):
        return {"pane": self._pane(pane_id).record()}

    def pane_split(self, direction, target_pane_id, cwd=None, env=None, focus=False):
        target = self._pane(target_pane_id)
        return {"pane": self._open(target.tab_id, cwd or target.cwd, env)}

    def pane_move(self, pane_id, destination, focus=False):
        """Only into another tab."""
        pane, tab_id = self._pane(pane_id), destination["tab_id"]
        workspace_id = self.tab_get(tab_id)["tab"]["workspace_id"]
        del self.panes[pane_id]
        if workspace_id != pane.workspace_id:
            pane.id = self._next(f"{workspace_id}:p")
        pane.tab_id, pane.workspace_id, self.panes[pane.id] = tab_id, workspace_id, pane
        self._drop_empty()

    def pane_rename(self, pane_id, label=None):
        self._pane(pane_id).label = label

    def pane_focus(self, pane_id):
        self.focused = self._pane(pane_id).id

    def pane_report_metadata(self, pane_id, source, display_agent, ttl_ms):
        pane, shown = self._pane(pane_id), re.sub(r"[\x00-\x1f\x7f-\x9f]", "", display_agent)
        pane.caption, pane.caption_ends = shown.strip()[:80], time.monotonic() + ttl_ms / 1000

    def pane_close(self, pane_id):
        self._pane(pane_id).close()
        del self.panes[pane_id]
        self._drop_empty()

    def pane_read(self, pane_id, source, lines=None, format="text"):
        return {"read": {"text": self._pane(pane_id).screen.text, "truncated": False}}

    def pane_process_info(self, pane_id):
        pane = self._pane(pane_id)
        info = {"shell_pid": pane.shell.pid, "foreground_process_group_id": pane.foreground}
        return {"process_info": info}

    def pane_send_text(self, pane_id, text):
        self._pane(pane_id).type(text)

    def pane_send_keys(self, pane_id, keys):
        self._pane(pane_id).type("".join(KEYS[key] for key in keys))

    def pane_send_input(self, pane_id, text, keys=()):
        self._pane(pane_id).paste(text)
        self.pane_send_keys(pane_id, keys)

    def pane_report_agent_session(self, pane_id, source, agent, agent_session_id):
        """What herdr's Claude integration calls. Such a session is resumed after a restart."""
        self._pane(pane_id).session_id = agent_session_id

    def agent_list(self):
        return {"agents": [pane.agent_record() for pane in self.panes.values() if pane.is_agent]}

    def agent_get(self, target):
        self._agent(target).expire()
        return {"agent": self._agent(target).agent_record()}

    def agent_start(self, name, kind, pane_id, args=(), timeout_ms=30_000):
        self._check_name(name)
        if kind not in KINDS:
            raise RefusalError("unsupported_agent_kind", kind)
        if re.search(r"[\x00-\x1f\x7f-\x9f]", "".join(args)):
            raise RefusalError("invalid_agent_argument")
        pane = _find(self.panes, pane_id, "agent_pane")
        if pane.is_agent or pane.foreground != pane.shell.pid:
            raise RefusalError("agent_pane_busy", pane_id)
        if not 3000 < timeout_ms <= 300_000:
            raise RefusalError("invalid_agent_timeout")
        pane.name, pane.deadline = name, time.monotonic() + timeout_ms / 1000
        command = shlex.join((kind, *args))
        if len(command.encode()) < 1024:
            self.pane_send_input(pane_id, command, ["enter"])
        else:  # as on macOS, it is cut and never runs
            pane.type(command[:1024])
        return {"agent": pane.agent_record(), "argv": [kind, *args]}

    def agent_rename(self, target, name):
        pane = self._agent(target)
        self._check_name(name)
        pane.name = name
        return {"agent": pane.agent_record()}

    def agent_prompt(self, target, text):
        pane = self._agent(target)
        if not text:
            raise RefusalError("empty_agent_prompt")
        if pane.status == "blocked":
            raise RefusalError("agent_blocked", f"agent {target} is blocked")
        if pane.deadline or not pane.kind:
            raise RefusalError("agent_not_ready", target)
        pane.paste(text)  # after any draft that the user has typed
        enter = threading.Timer(0.3, pane.type, ["\r"])
        enter.start()
        if self.protocol >= 22:
            enter.join()
        return {"agent": pane.agent_record()}

    def _open(self, tab_id, cwd, env):
        pane_id = self._next(f"{tab_id.partition(':')[0]}:p")
        self.panes[pane_id] = Pane(pane_id, tab_id, cwd, self.env | (env or {}))
        return self.panes[pane_id].record()

    def _next(self, prefix):
        """The counters are saved with the layout, so ids recur when a save is lost."""
        self.numbers[prefix] = self.numbers.get(prefix, 0) + 1
        return f"{prefix}{self.numbers[prefix]}"

    def _drop_empty(self):
        panes = self.panes.values()
        used = set(itertools.chain.from_iterable((p.tab_id, p.workspace_id) for p in panes))
        self.tabs = {key: label for key, label in self.tabs.items() if key in used}
        self.workspaces = {key: label for key, label in self.workspaces.items() if key in used}

    def _check_name(self, name):
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name):
            raise RefusalError("invalid_agent_name", name)
        if any(pane.name == name for pane in self.panes.values()):
            raise RefusalError("agent_name_taken", name)

    def _pane(self, pane_id):
        return _find(self.panes, pane_id, "pane")

    def _panes_in(self, tab_id):
        return [pane for pane in self.panes.values() if pane.tab_id == tab_id]

    def _agent(self, target):
        agents = {key: p for p in self.panes.values() if p.is_agent for key in (p.id, p.name)}
        return _find(agents, target, "agent")


def _find(records, key, noun):
    if key not in records:
        raise RefusalError(f"{noun}_not_found", f"{noun} {key} not found")
    return records[key]
