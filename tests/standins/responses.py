"""The scripted model's Responses API, so that Codex plays the same scripts as Claude Code."""

import json
import re
import time

import tomlkit

CWD = re.compile(r"<cwd>(.*?)</cwd>")
# Before it, Codex hands the model a command that is still running.
PATIENT = '// @exec: {"yield_time_ms": 120000}\n'
_PREAMBLE = re.compile(r"Script (completed|failed)\nWall time .*\nOutput:\n")


def codex_environment(home, model, /, logs_in=False, **config):
    """Sets Codex up under `home`, and gives the variables that point it at `model`."""
    folder = home / "codex"
    (folder / "rules").mkdir(parents=True, exist_ok=True)
    provider = {"name": "Scripted", "base_url": f"{model.url}/v1"}
    provider |= {"requires_openai_auth": True} if logs_in else {"env_key": "SCRIPTED_KEY"}
    retries = {"request_max_retries": 0, "stream_max_retries": 0}
    own = {
        "model_provider": "scripted",
        "check_for_update_on_startup": False,
        "model_providers": {"scripted": provider | retries | {"wire_api": "responses"}},
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
        "features": {"plugins": False, "daemon_auto_start": False, "daemon_updates": False},
        "otel": {"metrics_exporter": "none"},
        "tui": {"screen_reader_detection_done": True, "animations": False},
    }
    (folder / "config.toml").write_text(tomlkit.dumps(own | config))
    return {
        "CODEX_HOME": str(folder),
        "SCRIPTED_KEY": "dummy-key-for-the-scripted-model",
        # Whatever else it may want to reach ends here too, and is refused.
        "HTTPS_PROXY": model.url,
        "NO_PROXY": "127.0.0.1",
    }


def is_side_request(request):
    """As for a title."""
    return "format" in (request.get("text") or {})


def heard_in(request):
    """What the user said, what each call gave, and the session's folder."""
    texts, results = [], {}
    for item in request["input"]:
        if item["type"].endswith("call_output"):
            results[item["call_id"]] = _PREAMBLE.sub("", _text(item["output"]), count=1)
        elif item.get("role") == "user":
            texts.append(_text(item["content"]))
    return texts, results, CWD.findall("\n".join(texts))[-1]


def events(call, usage, next_id):
    if call and call.name.endswith("_agent"):
        item = {"type": "function_call", "namespace": "collaboration", "name": call.name}
        item |= {"call_id": next_id("call"), "arguments": json.dumps(call.input)}
    elif call:
        item = {"type": "custom_tool_call", "name": "exec", "call_id": next_id("call")}
        item["input"] = PATIENT + _program(call)
    else:
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "content": content}
    usage = usage | {"total_tokens": sum(usage.values())}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": next_id("resp"), "usage": usage}},
    ]


def window(percent=10, resets_at=None):
    resets_at = resets_at or int(time.time()) + 3600
    figures = {"used-percent": percent, "window-minutes": 300, "reset-at": resets_at}
    return {f"x-codex-primary-{name}": value for name, value in figures.items()}


def refusal_for(refusal):
    """The status, error and headers by which this API says the same."""
    if resets_at := refusal.headers.get("anthropic-ratelimit-unified-reset"):
        return 429, {"type": "usage_limit_reached", "resets_at": resets_at}, window(100, resets_at)
    if "credit" in refusal.message:
        return 429, {"type": "insufficient_quota", "code": "insufficient_quota"}, {}
    if refusal.kind == "overloaded_error":
        return 503, {"code": "server_is_overloaded"}, {}
    return refusal.status, {"message": refusal.message}, {}


def _text(content):
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _program(call):
    """Codex's model calls its tools from JavaScript."""
    match call.name, call.input:
        case "Bash", {"command": command, **more}:
            wait = 250 if more.pop("run_in_background", False) else 30_000
            own = {name: more[name] for name in more.keys() - {"description", "timeout"}}
            return _command({"cmd": command, "yield_time_ms": wait, **own})
        case "Read", {"file_path": path}:
            return _command({"cmd": f"cat '{path}'"})
        case "Write", {"file_path": path, "content": text}:
            lines = "".join(f"+{line}\n" for line in text.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
            return f"text(await tools.apply_patch({json.dumps(patch)}))"
    called = f"await tools.{call.name}({json.dumps(call.input)})"
    return f"for (const part of ({called}).content) text(part.text)"


def _command(arguments):
    return (
        f"const ran = await tools.exec_command({json.dumps(arguments)});"
        "text((ran.exit_code ? `Exit code ${ran.exit_code}\\n` : '') + ran.output)"
    )
