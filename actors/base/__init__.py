"""What every package stands on: names, config, rules, items and the user's words."""
