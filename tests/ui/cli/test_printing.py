from actors.base.output import MARK, as_output
from adapters.ui.cli.printing import echo_wrapped


def test_a_commands_output_keeps_its_mark_where_it_wraps(capsys):
    echo_wrapped(f"It failed:\n{as_output('word ' * 40)}", "1. ")

    _, *output = capsys.readouterr().out.splitlines()

    assert len(output) > 1
    assert all(line.startswith(f"   {MARK} word") for line in output)
