"""The kinds of assistant. Each is named as text, so that it is imported only when it is used."""

# By `sessions.kind`, which is also herdr's name for the program: the class that implements `Kind`.
KINDS = {
    "claude": "adapters.ports.assistant.claude.kind:ClaudeCode",
    "codex": "adapters.ports.assistant.codex.kind:Codex",
}
ANY_OTHER = "adapters.ports.assistant.plain.kind:Plain"
