"""The live `files` port: the config, drafts and notes."""
