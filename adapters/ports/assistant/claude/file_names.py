"""Claude Code's own files in a launch's folder. Every hook loads this, so it imports nothing."""

PROGRAM = "claude"

SETTINGS = "settings.json"
SERVERS = "mcp.json"
STANDING = "role.md"
BASE = "base"  # a link to the file of the base branch, if the sandbox guards that
ASKED_FOR = "asked-for.json"  # only if confined: the programs that ask rules name

STATUS = "status.json"
STATUS_OF = "status-{}.json"  # the last one of a conversation, since each counts its own cost
ASKING = "asking"  # a mark: a permission prompt may be open, or may just have been declined
