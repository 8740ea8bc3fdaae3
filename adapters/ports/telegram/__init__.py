"""The live side of the port `chat`: a bot on Telegram."""
