"""The plans that `huntaway simulate` and `huntaway demo` run when they are given none."""

from pathlib import Path

EXAMPLE = Path(__file__).with_name("three-milestones.toml")
DEMO = Path(__file__).with_name("demo.toml")
