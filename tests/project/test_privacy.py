"""What counts as private, and what becomes of a text on its way out."""

import ast
import base64
import json
import re
import time
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.base.output import as_output, end_of, without_output
from adapters.project.home import Home
from adapters.project.privacy import values
from adapters.project.privacy.defusing import defused
from adapters.project.privacy.scrubber import Scrubber
from adapters.project.privacy.secrets import Secrets
from tests.checkout import ROOT
from tests.standins.github_effects import closed_by, mentioned_in

VALUE = "tr0ub4dor&3x"
RANDOM = "9f8c2b7e41d6a03f5c1e8b2d7a4f6c90"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
PEM = f"-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\n-----END PRIVATE KEY-----\n"
HOME = Home(Path("/home/ann/shop"), Path("/home/ann/.state/shop-1a"))


def scrubber(*secrets):
    known = Secrets(values.Secret(each, "a test") for each in secrets)
    return Scrubber(known, HOME, {"HOME": "/home/ann", "TMPDIR": "/tmp"})


@pytest.mark.parametrize(
    ("path", "text", "secret"),
    [
        (".env", f"A=1\r\nexport DB_PASSWORD={VALUE} # ours\r\n", VALUE),
        (".env", f"SECRET_KEY_BASE='{VALUE}'", VALUE),
        (".env", 'PGPASSWORD="two \\"odd\\" words"', 'two "odd" words'),
        (".env", f"STRIPE_KEY={VALUE}", VALUE),
        (".env", f"ANYTHING={RANDOM}", RANDOM),
        (".env", "DATABASE_URL=postgres://app:p%40ss-w0rd@db/app", "p@ss-w0rd"),
        (".env", "HOOK=https://example.test/in?a=1&token=letmein99", "letmein99"),
        (".env", "DATABASE_DSN=host=db user=shop password=tr0ub4dor9 dbname=shop", "tr0ub4dor9"),
        (".env", "DSN=\"password='two odd words' host=db\"", "two odd words"),
        (".env", "MYSQL_DSN=shop:tr0ub4dor7@tcp(db:3306)/shop", "tr0ub4dor7"),
        (".env", f"SLACK_URL=https://hooks.slack.com/services/T0AB1/B0EF4/{RANDOM}", RANDOM),
        (".env", f"HOOK=https://discord.com/api/webhooks/1234567890/a-{RANDOM}", f"a-{RANDOM}"),
        (".env", f"SENTRY_DSN=https://{RANDOM}@o1.ingest.sentry.io/1", RANDOM),
        ("a.json", json.dumps({"db": {"clientSecret": VALUE}}), VALUE),
        ("a.json", json.dumps({"tokens": ["correcthorse"]}), "correcthorse"),
        ("a.json", json.dumps({"private_key": PEM}), KEY_LINE),
        ("a.json", f'{{ // malformed\n"password": "{VALUE}",', VALUE),
        ("a.yml", f"db:\n  host: <%= host %>\n  password: {VALUE}\n", VALUE),
        ("a.yml", f"secrets:\n  stripe: >\n    {VALUE}\nmode: debugging\n", VALUE),
        ("a.toml", f'[tokens]\nstripe = "{VALUE}"\n', VALUE),
        ("id_rsa", PEM, KEY_LINE),
        ("master.key", f"{RANDOM}\n", RANDOM),
        (".npmrc", f"//registry.example.test/:_authToken={VALUE}\n", VALUE),
        (".netrc", f"machine example.test login ann password {VALUE}\n", VALUE),
    ],
)
def test_a_secret_is_found_in_a_file(path, text, secret):
    found = list(values.in_file(path, text))
    assert secret in {each.value for each in found}
    assert secret not in repr(found)


def test_ordinary_values_are_no_secrets():
    env = {
        "NODE_ENV": "development",
        "DB_HOST": "localhost",
        "PWD": "/home/ann/shop",
        "GOOGLE_APPLICATION_CREDENTIALS": "/etc/keys/service-account.json",
        "SSH_AUTH_SOCK": "/tmp/ssh-XXXXXXb3Fk2q/agent.4411",
        "TOKEN_URL": "https://example.test/oauth/token",
        "DATABASE_URL": "postgres://postgres:postgres@localhost:5432/app_development",
        "POSTGRES_PASSWORD": "postgres",
        "API_TOKEN": "your-token-here",
        "JWT_SECRET": "${OTHER_SECRET}",
        "SHORT_SECRET": "abc123",
        "TOKEN_TTL": "86400000",
        "SORT_KEY": "created_at",
        "TOKENIZERS_PARALLELISM": "automatic",
        "GIT_AUTHOR_NAME": "Ann2 Example",
        "IMAGE": "registry.example.test/shop:2.14.1-bookworm",
        "GIT_COMMIT": RANDOM,
        "OAUTH_TOKEN_AUDIENCE": "frontend",
        "AWS_SECRETS_REGION": "us-east-1",
        "AWS_CREDENTIAL_SOURCE": "Environment",
        "GCM_CREDENTIAL_STORE": "keychain",
        "PASSWORD_RESET_SUBJECT": "Reset your password",
        "UPSTREAM": "ssh://deployment@example.test/shop",
    }
    assert not [*values.in_environment(env | {"PWD": "/home/ann/c++/shop"})]
    assert not [*values.in_file(".env", "".join(f"{k}={v}\n" for k, v in env.items()))]
    assert not [*values.in_file("a.json", json.dumps(env))]
    assert not [*values.in_file("a.yml", "".join(f"{k}: {v}\n" for k, v in env.items()))]


@pytest.mark.parametrize(
    "form",
    [
        VALUE,
        quote(VALUE, safe=""),
        VALUE.replace("&", "&amp;"),
        VALUE.encode().hex(),
        f"{VALUE[:9]}…",
        *(base64.b64encode(f"{user}:{VALUE}".encode()).decode() for user in ("a", "ab", "abc")),
    ],
)
def test_a_secret_is_hidden_in_its_encodings(form):
    clean = scrubber(VALUE)(f"It is {form} here")
    assert "[hidden]" in clean
    assert form[5:-3] not in clean


def test_secrets_that_overlap_leave_nothing_of_each_other():
    assert scrubber("abcdefgh12", "gh12345678")("<abcdefgh12345678>") == "<[hidden]>"


@pytest.mark.parametrize(
    ("text", "posted"),
    [
        ("See /home/ann/.state/shop-1a/worktrees/7/src/a.py:3.", "See src/a.py:3."),
        ("See `/home/ann/shop/.github/ci.yml`", "See `.github/ci.yml`"),
        ("Kept in /home/ann/.state/shop-1a/worktrees/7. Go on", "Kept in [local path]. Go on"),
        ("In /home/ann/shop, and file:///home/ann/shop2/a", "In [local path], and [local path]"),
        ("GET /home/anna, /api/users, /tmp/x or /inbox", None),
        ("`make` failed:\n╎ a\n╎\n╎ b\nFix it", "`make` failed:\n[output not posted]\nFix it"),
    ],
)
def test_paths_and_output_stay_on_the_machine(text, posted):
    assert scrubber()(text) == (posted or text)


@given(st.text(), st.integers(1, 20))
def test_no_output_is_left_however_it_is_cut_or_folded(output, kept):
    marked = as_output(output)
    for text in (marked, end_of(marked, kept), marked[:kept], " ".join(marked.split())):
        assert without_output(text) in ("", "[output not posted]")


def test_the_users_words_lose_only_their_secrets():
    words = f"Ask @ann about /home/ann/notes\nand {VALUE}"
    posted = scrubber(VALUE)(f"Ask @bob.\n\n{words}\n\nAnd @eve", defused, [words])
    assert "Ask @ann about /home/ann/notes\nand [hidden]" in posted
    assert mentioned_in(posted) == {"ann"}


@pytest.mark.parametrize(
    "text",
    [
        "Fixes #1",
        "CLOSED: acme/other#4, resolve :\n#5",
        "It fixes\n\nGH-7",
        "(fix https://github.com/acme/widgets/issues/9)",
        "`fixes #2`",
        "**Closes:** #3 and _fixed_ **#4**",
        "Thanks, @ann and (@acme/core)",
        "*@ann* &#64;bob",
        "A stray ` tick\nand `@ann` after it",
        "\\`@ann`",
    ],
)
def test_a_sessions_text_closes_nothing_and_mentions_nobody(text):
    assert closed_by(text) or mentioned_in(text)
    assert not closed_by(defused(text))
    assert not mentioned_in(defused(text))


@pytest.mark.parametrize("title", ["fix: #12 crash", "fix:#12 crash"])
def test_a_conventional_title_keeps_its_colon(title):
    assert defused(title) == "fix: issue #12 crash"


@pytest.mark.parametrize(
    ("text", "posted"),
    [
        ("Keeps `[skip ci]`", "Keeps `(skip ci)`"),
        ("[CI Skip] [no ci]", "(CI Skip) (no ci)"),
        ("[skip actions][actions skip]", "(skip actions)(actions skip)"),
        ("Tidy\n\n\nskip-checks:true", "Tidy\n\n\nskip checks:true"),
        ("Tidy\n\n\nskip-checks: true\n", "Tidy\n\n\nskip checks: true\n"),
    ],
)
def test_a_sessions_text_skips_no_checks(text, posted):
    assert defused(text) == defused(posted) == posted


@pytest.mark.parametrize(
    "text",
    [
        "Use `@dataclass`, as in\n```python\n@cache\ndef f(): ...\n```",
        "Write to ann@example.test, or see https://example.test/@ann",
        "It fixes a typo in the prefix #3, see #4. Fix https://example.test/page",
    ],
)
def test_harmless_text_stays(text):
    assert defused(text) == text


@given(st.lists(st.sampled_from(["fix", "#1", "GH-1", "@a", "a/b", *" \n`*_:\\"])).map("".join))
def test_what_was_scrubbed_passes_the_last_look_before_a_push(text):
    once = scrubber(VALUE)(text, defused)
    assert scrubber(VALUE)(once, defused) == once


@pytest.mark.parametrize("unit", ["fix ", "fix [", "a=", "a", "@", "/home/ann", "://a:", 'a="'])
def test_a_long_text_takes_no_long_time(unit):
    text, start = unit * (30_000 // len(unit)), time.process_time()
    scrubber(VALUE)(text, defused)
    list(values.in_file(".env", text))
    assert time.process_time() - start < 2


def test_no_port_puts_unmarked_output_into_a_text():
    # Read by `doctor` and `init`.
    for_this_machine = ("github/access.py", "claude/checks.py", "codex/checks.py")
    unmarked = [
        f"{path}:{node.lineno}"
        for path in (ROOT / "adapters/ports").rglob("*.py")
        if not str(path).endswith(for_this_machine)
        if ".complaint" in (source := path.read_text()) or ".output" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FormattedValue)
        and re.match(r"[\w.]+\.(complaint|output)\b", ast.unparse(node.value))
    ]
    assert not unmarked
