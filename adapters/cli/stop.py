"""`huntaway stop`."""

import click

from adapters.cli.arguments import here
from adapters.cli.printing import echo_wrapped
from adapters.daemon import api, client


@click.command()
@click.argument("name")
@click.option("--state", is_flag=True, help="Say what the session is doing.")
@click.option("--close", is_flag=True, help="Close its pane without the report.")
@click.option("--wait", is_flag=True, help="Wait on for the report.")
@click.option("--end", is_flag=True, help="End the stop, and leave the session open.")
def stop(name: str, state: bool, close: bool, wait: bool, end: bool) -> None:
    """Stop a role or a session, such as planner-m1.

    The options are for a stop that is under way, and waits for the session's report.
    """
    flags: dict[api.StopWord, bool] = {"state": state, "close": close, "wait": wait, "end": end}
    given = [word for word, is_set in flags.items() if is_set]
    if len(given) > 1:
        raise click.UsageError("give only one of --state, --close, --wait and --end")
    request = api.SteerStop(name, given[0]) if given else api.Dismiss(name)
    echo_wrapped(client.say(here(), request))
