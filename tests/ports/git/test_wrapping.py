from adapters.ports.git.commits import with_trailer

LONG = "word " * 16 + "end"


def test_only_the_prose_of_a_body_is_wrapped():
    kept = (f"https://example.com/{'a-b' * 30}", f"    {LONG}", f"```\n{LONG}\n```")
    message = with_trailer("\n\n".join((LONG, LONG, f"- {LONG}", *kept)), 7)
    line = ("word " * 14).strip()
    assert message.split("\n\n") == [
        *(LONG, f"{line}\nword word end", f"- {line}\n  word word end"),
        *(*kept, "Huntaway-Ticket: 7\n"),
    ]
