"""Nothing private is pushed: not in a file, a file's name or a commit's message."""

import base64
import random

import pytest
from msgspec.structs import replace

from actors.base.output import without_output
from actors.ports.repo import (
    BuildTrain,
    CreateWorktree,
    Flawed,
    Inspect,
    Merge,
    Pack,
    Publish,
    PushRefused,
    RunCheck,
)
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.support import process
from tests.ports.git.yard import inside, reviewed
from tests.standins.github_effects import closed_by, mentioned_in

SECRET = "tr0ub4dor-and-3"


@pytest.fixture
def yard(hosted):
    (hosted.clone / "env.log").write_text(f"DB_PASSWORD={SECRET}\nAPI_TOKEN=shared-by-all-1\n")
    hosted.configure(copy=("env.log",))
    return hosted


async def test_a_change_that_adds_a_secret_goes_back_and_the_value_is_not_repeated(yard):
    yard.push({"example": "API_TOKEN=shared-by-all-1\n"})
    yard.env["DEPLOY_TOKEN"] = "from-the-shell-7"
    files = {
        "a.py": f"password = '{SECRET}'\ntoken = 'shared-by-all-1'\n",
        "b.bin": f"\0{base64.b64encode(b'from-the-shell-7').decode()}",
        f"{SECRET}.txt": "",
    }
    branch = await yard.work(1, files)
    told = "\n".join(branch.flaws)

    assert "DB_PASSWORD in env.log to " in told
    assert "a.py" in told
    assert "[hidden].txt" in told
    assert "DEPLOY_TOKEN in the environment to b.bin" in told
    assert "API_TOKEN" not in told
    assert SECRET not in told
    assert await yard.verify("true") == Flawed(branch.flaws)


async def test_a_secret_is_found_before_more_output_than_is_ever_kept(yard, monkeypatch):
    monkeypatch.setitem(process.run.__kwdefaults__, "keep", 100_000)
    files = {"a.py": f"++ {SECRET}\n", "b.csv": f"{'1,' * 500}\n" * 2000 + SECRET, "c.csv": "1"}

    [flaw] = (await yard.work(1, files)).flaws

    assert "DB_PASSWORD in env.log to a.py" in flaw
    assert "b.csv" in flaw
    assert "c.csv" not in flaw
    with pytest.raises(RefusedError, match="git show printed more than the limit"):
        await Git(yard.clone, yard.env)("show", "huntaway/1:b.csv")


async def test_conflict_markers_are_found_before_that_much_output_too(yard, monkeypatch):
    monkeypatch.setitem(process.run.__kwdefaults__, "keep", 100_000)

    [flaw] = (await yard.work(1, {"a.csv": "<<<<<<< ours\r\n" + "1,2\n" * 50_000})).flaws

    assert "conflict markers to a.csv" in flaw


async def test_a_copied_file_in_utf_16_has_secrets_too(yard):
    (yard.clone / "env.log").write_text(f"DB_PASSWORD={SECRET}\r\n", encoding="utf-16")

    [flaw] = (await yard.work(1, {"a.py": SECRET})).flaws

    assert "DB_PASSWORD in env.log to a.py" in flaw


@pytest.mark.parametrize(
    ("filling", "encoding"),
    [("\0\1", "utf-8"), ("é\n" * 600_000, "utf-8"), ("é\n" * 600_000, "utf-16")],
    ids=["binary", "large", "large in UTF-16"],
)
async def test_a_copied_file_of_data_has_secrets_too(yard, filling, encoding):
    ordinary = "checksum: a1b2c3d4e5f6a7b8c9d0e1f2\ntoken: expected\n"
    text = f"{filling}DB_PASSWORD={SECRET}{filling[1:]}{ordinary}"
    (yard.clone / "env.log").write_text(text, encoding=encoding)

    [flaw] = (await yard.work(1, {"a.py": SECRET, "b.py": ordinary})).flaws

    assert "DB_PASSWORD in env.log to a.py." in flaw
    (yard.clone / "env.log").write_text(f"{text}API_KEY=new-since-1", encoding=encoding)
    assert "API_KEY" in (await yard.work(2, {"a.py": "new-since-1"})).flaws[0]


async def test_a_table_of_tokens_does_not_crowd_out_a_key(yard):
    table = "".join(f"token: word-{number:06}\n" for number in range(20_000))
    (yard.clone / "env.log").write_text(f"{table}DB_PASSWORD={SECRET}\n")

    assert "DB_PASSWORD" in (await yard.work(1, {"a.py": SECRET})).flaws[0]


async def test_a_binary_key_is_known_under_another_name_and_in_base64(yard):
    key, logo = (random.Random(seed).randbytes(2000) for seed in (1, 2))
    for name, content in {"key.log": key, "logo.log": logo, "logo.png": logo}.items():
        (yard.clone / name).write_bytes(content)
    yard.configure(copy=("key.log", "logo.log"))
    yard.push({})
    branch = await yard(CreateWorktree(1))
    inside(branch, "fixture.p12").write_bytes(key)
    inside(branch, "icon.png").write_bytes(logo)  # which the base has
    texts = {"ci.yml": base64.encodebytes(key).decode(), "a.py": key.hex()}

    told = " ".join((await yard.more(branch, texts)).flaws)

    assert "private file key.log as fixture.p12" in told
    assert all(f"in key.log to {name}" in told for name in texts)
    assert "logo" not in told


async def test_a_secret_is_known_from_an_ignored_file_that_no_worktree_gets(yard):
    yard.push({".gitignore": "*.log\n.env*\n", "api/a.py": "a"})
    (yard.clone / "api/.env.production").write_text("LIVE_TOKEN=only-in-production-1\n")

    [flaw] = (await yard.work(1, {"a.py": "only-in-production-1"})).flaws

    assert "LIVE_TOKEN in api/.env.production to a.py" in flaw


async def test_a_change_that_names_the_checkout_in_the_users_home_goes_back(yard):
    branch = await yard.work(1, {"a.py": f"DATA = '{yard.clone}/data'"})
    assert not branch.flaws  # it may be a mere /app

    yard.env["HOME"] = str(yard.folder)

    [flaw] = (await yard(Inspect(1, branch.base))).flaws
    assert "a path of this machine to a.py" in flaw


async def test_a_change_that_names_its_own_worktree_goes_back(yard):
    branch = await yard.work(1, {"a.py": "a"})

    [flaw] = (await yard.more(branch, {"a.py": f"DATA = '{branch.worktree}/data'"})).flaws

    assert "a path of this machine to a.py" in flaw
    assert not (await yard.more(branch, {"a.py": "DATA = 'data'"})).flaws


async def test_no_push_takes_along_a_commit_whose_secret_a_later_one_removed(yard):
    branch = await yard.more(await yard.work(1, {"a.py": SECRET}), {"a.py": "clean"})

    assert not branch.flaws  # as one commit, it never had it
    assert "DB_PASSWORD" in (await yard(Inspect(1, branch.base, by_commit=True))).flaws[0]
    for push in (Publish(1, branch.head), Merge(1, branch.head, branch.base)):
        refusal = await yard(push)
        assert isinstance(refusal, PushRefused)
        assert SECRET not in refusal.text
    assert (yard.tip(), yard.tip("huntaway/1")) == (branch.base, "")


@pytest.mark.parametrize("message", ["Fixes #1", "Tidy up [skip ci]"])
async def test_an_agents_own_commit_that_github_would_act_on_goes_back(yard, message):
    branch = await yard.more(await yard.work(1, {"a.py": "a"}), {"a.py": "b"}, message)

    assert not branch.flaws
    [flaw] = (await yard(Inspect(1, branch.base, by_commit=True))).flaws
    assert f"The message of {branch.head[:12]} cannot be published" in flaw


async def test_the_message_of_a_train_or_a_round_is_scrubbed(yard):
    branch = await yard.work(1, {"a.py": "a"})
    said = f"Fixes #7\n\nAs @ann said, {branch.worktree}/a.py uses {SECRET} in `@cache`. [no ci]"
    change = replace(reviewed(branch), message=said)
    [car], packed = (await yard(BuildTrain((change,)))).cars, await yard(Pack(change))

    for commit in (car.commit, packed.commit):
        message = "\n".join(yard.log(branch.base, commit, "%B"))
        assert not closed_by(message)
        assert not mentioned_in(message)
        assert message.startswith("Fixes issue #7\n")
        assert "said, a.py uses [hidden] in `@cache`. (no ci)" in message


async def test_a_value_is_no_secret_once_the_base_holds_it(yard):
    (yard.clone / "env.log").write_text(f"POSTGRES_PASSWORD=bookstore\nDB_PASSWORD={SECRET}\n")

    async def packed(branch):
        change = replace(reviewed(branch), message=f"feat(bookstore): drop {SECRET}")
        return yard.log(branch.base, (await yard(Pack(change))).commit, "%s")[0]

    assert await packed(await yard.work(1, {"a.py": "a"})) == "feat([hidden]): drop [hidden]"
    yard.push({"README": "The bookstore\n"})
    branch = await yard.more(await yard.work(2, {"b.py": "b"}), {"c": "c"}, "feat(bookstore): c")
    assert not (await yard(Inspect(2, branch.base, by_commit=True))).flaws
    assert await packed(branch) == "feat(bookstore): drop [hidden]"


async def test_whatever_a_command_prints_is_marked_as_output(yard):
    prints = "echo pri''nted; seq 40; echo pri''nted; false"
    branch = await yard.work(1, {"a.py": "a"})
    yard.script(yard.clone / ".git/hooks/pre-push", prints)
    texts = [
        (await yard.verify(prints)).output,
        (await yard(RunCheck(prints, "a1"))).output,
        (await yard(Publish(1, branch.head))).text,
    ]
    yard.configure(setup=(prints,))
    texts.append((await yard(CreateWorktree(2))).error)

    for text in texts:
        assert "printed" in text
        assert "printed" not in without_output(text)
