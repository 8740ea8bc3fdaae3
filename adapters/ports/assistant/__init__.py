"""The live `assistant` port: a core for sessions of any kind, and the kinds behind it."""
