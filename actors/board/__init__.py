"""The one store of tasks: its rows, its messages, and what all kinds of task share.

`tickets` holds a ticket's rules and `runs` a milestone's budget and seats. `tasks` is the generic
board behind MCP, which no ticket passes through. The actor is in `actors.system.board`.
"""
