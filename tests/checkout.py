"""Where the checkout is, for tests that read its docs or start its programs."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
