"""The daemon's files in the state folder."""

from pathlib import Path

from adapters.project.home import Home


class Layout:
    def __init__(self, home: Home) -> None:
        self.home = home

    @property
    def lock(self) -> Path:
        return self.home.daemon_lock

    @property
    def pid(self) -> Path:
        return self.home.state / "daemon.pid"

    @property
    def build(self) -> Path:
        return self.home.state / "daemon.build"

    @property
    def log(self) -> Path:
        return self.home.state / "daemon.log"

    @property
    def last_words(self) -> Path:
        return self.home.state / "daemon.last-words"

    @property
    def down(self) -> Path:
        return self.home.state / "daemon.down"

    @property
    def socket(self) -> Path:
        return self.home.socket("daemon.sock")

    @property
    def store(self) -> Path:
        """Holds the database, and all that only makes sense beside it."""
        return self.home.state / "store"

    @property
    def database(self) -> Path:
        return self.store / "state.db"

    @property
    def tracker(self) -> Path:
        return self.store / "tracker.json"

    @property
    def story(self) -> Path:
        return self.store / "story.jsonl"

    @property
    def history(self) -> Path:
        return self.store / "history.db"

    @property
    def listing(self) -> Path:
        return self.store / "listing.json"
