"""The live `judge` port: rules that read people's words, and a model if the user wants one."""
