"""The simulator's command line; the same as `huntaway simulate`."""

from adapters.ui.cli.simulate import simulate

if __name__ == "__main__":
    simulate()
