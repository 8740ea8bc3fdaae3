"""The simulator's command line; the same as `huntaway simulate`."""

from adapters.support.garbage import collect_rarely

if __name__ == "__main__":
    collect_rarely()
    from adapters.ui.cli.simulate import simulate

    simulate()
