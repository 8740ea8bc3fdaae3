"""The contract of the files port, on the real one and on its twin; then the real one alone."""

import os
import subprocess
from pathlib import Path

import pytest

from actors.base.config import Config, Limits
from actors.ports.files import (
    MISSING,
    AddToNote,
    CompareCheckout,
    Compared,
    Entry,
    PruneNotes,
    ReadConfig,
    ReadDraft,
    ReadNotes,
    WriteDraft,
)
from adapters.ports.files.notes import MAX_CHARACTERS
from adapters.ports.files.port import ProjectFiles
from adapters.ports.prompts.library import PromptLibrary
from adapters.project.settings import read_settings
from adapters.sim.twins.files import CommitFile, DeleteDraft, EditConfig, EditNote, SetDraftCheck
from runtime import Done, Failed
from tests.standins.twins import Twins


class Real:
    def __init__(self, home):
        def settings():
            return read_settings(home)

        self.home = home
        self.configure("")
        self.ask = ProjectFiles(home, settings, PromptLibrary(home, settings))

    def configure(self, text):
        self.home.config.write_text(f'repo.base = "trunk"\n{text}\n')

    async def edit(self, agents):
        (self.home.repository / "remind.jinja").write_text("Report!")
        self.configure(f'limits.agents = {agents}\nprompts.folder = "."')

    async def refuse(self, word):
        self.configure(f'drafts.check = "! grep {word}"')

    async def delete(self, path):
        Path(path).unlink()  # noqa: ASYNC240

    async def edit_note(self, ticket, text):
        (self.home.folder("notes/m1") / f"{ticket}.md").write_text(text)

    async def commit(self, texts, *, is_checked_out=True):
        self.configure('prompts.folder = "prompts"')
        worktree = self.home.repository.with_name("ticket")
        self.git("worktree", "add", "--detach", worktree)
        for path, text in texts.items():
            (worktree / path).parent.mkdir(exist_ok=True)
            (worktree / path).write_text(text)
        self.git("-C", worktree, "add", ".")
        self.git("-C", worktree, "commit", "-m", "Land")
        commit = self.git("-C", worktree, "rev-parse", "HEAD")
        if is_checked_out:
            self.git("merge", "--ff-only", commit)
        return commit

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], text=True).strip()


class Twin:
    def __init__(self):
        self.ask = Twins()

    async def edit(self, agents):
        await self.ask(EditConfig(Config(Limits(agents))), ReadConfig.port)

    async def refuse(self, word):
        await self.ask(SetDraftCheck(word), ReadConfig.port)

    async def delete(self, path):
        await self.ask(DeleteDraft(path), ReadConfig.port)

    async def edit_note(self, ticket, text):
        await self.ask(EditNote("m1", ticket, text), ReadConfig.port)

    async def commit(self, texts, *, is_checked_out=True):
        for path, text in texts.items():
            await self.ask(CommitFile(path, text, is_checked_out), ReadConfig.port)
        return "c0ffee1"


@pytest.fixture
def real(home):
    return Real(home)


@pytest.fixture(params=["real", "twin"])
def files(request):
    return request.getfixturevalue("real") if request.param == "real" else Twin()


async def test_the_config_is_read_afresh(files):
    before = await files.ask(ReadConfig())
    assert before == await files.ask(ReadConfig())
    await files.edit(agents=7)
    after = await files.ask(ReadConfig())
    assert (before.config.limits.agents, after.config.limits.agents) == (3, 7)
    assert after.prompts != before.prompts


async def test_a_draft_is_written_replaced_and_read(files):
    first = await files.ask(WriteDraft("m1", "issues", "One"))
    other = await files.ask(WriteDraft("m2", "issues", "Other"))
    second = await files.ask(WriteDraft("m1", "issues", "Två\r\n"))
    assert first.path == second.path != other.path
    assert await files.ask(ReadDraft(first.path)) == second


async def test_a_deleted_draft_is_missing(files):
    draft = await files.ask(WriteDraft("m1", "issues", "One"))
    await files.delete(draft.path)
    assert (await files.ask(ReadDraft(draft.path))).code == MISSING


async def test_the_draft_check_names_problems_and_keeps_the_draft(files):
    await files.refuse("TODO")
    assert (await files.ask(WriteDraft("m1", "a", "Fine"))).problems == ""
    draft = await files.ask(WriteDraft("m1", "a", "A TODO"))
    assert "TODO" in draft.problems
    assert (await files.ask(ReadDraft(draft.path))).text == "A TODO"


def ruling(ticket, *lines, slug="m1"):
    return AddToNote(slug, ticket, "Read\nfields", tuple(Entry("Which?", line) for line in lines))


async def notes(files, slug="m1"):
    return (await files.ask(ReadNotes(slug))).texts


async def test_a_note_takes_each_entry_once_and_keeps_the_users_edits(files):
    assert await notes(files) == ()
    for _ in range(2):
        assert await files.ask(ruling(1, "Commas.")) == Done()
    assert await notes(files) == ("# #1 Read fields\n\n## Which?\n- Commas.\n",)
    await files.edit_note(1, "Semikolon, för all del.")
    await files.ask(ruling(1, "Tabs."))
    assert await notes(files) == ("Semikolon, för all del.\n\n## Which?\n- Tabs.\n",)
    assert await notes(files, "m2") == ()


async def test_only_the_latest_notes_that_fit_a_prompt_are_read(files):
    for ticket, letter in enumerate("abc", 1):
        await files.edit_note(ticket, letter * (MAX_CHARACTERS // 2))
    assert [text[0] for text in await notes(files)] == ["b", "c"]
    await files.edit_note(4, "d" * 2 * MAX_CHARACTERS)
    assert await notes(files) == ("d" * MAX_CHARACTERS,)


async def test_lines_that_landed_docs_hold_leave_the_notes_that_name_the_ticket(files):
    await files.ask(ruling(1, "Empty input gives no rows."))
    await files.ask(ruling(12, "Empty input gives no rows."))
    await files.edit_note(2, "As in #1:\n- empty input gives no rows\n- put gives no rows\n")
    texts = {"docs/a b.md": "Mind that *empty* input\ngives no rows."}
    commit = await files.commit(texts, is_checked_out=False)

    for _ in range(2):
        assert await files.ask(PruneNotes("m1", 1, commit, ("gone.md", *texts))) == Done()
    assert sorted(await notes(files)) == [
        "# #12 Read fields\n\n## Which?\n- Empty input gives no rows.\n",
        "As in #1:\n- put gives no rows\n",
    ]


@pytest.mark.parametrize("is_checked_out", [True, False])
async def test_a_comparison_names_the_settings_and_what_the_checkout_lacks(files, is_checked_out):
    changed = ("AGENTS.md", "prompts/remind.jinja", "site/page.jinja")
    commit = await files.commit(dict.fromkeys(changed, "New"), is_checked_out=is_checked_out)
    assert await files.ask(CompareCheckout(commit, (*changed, "huntaway.toml"))) == Compared(
        ("prompts/remind.jinja", "huntaway.toml"), () if is_checked_out else changed
    )


async def test_a_prune_at_an_unknown_commit_fails_and_leaves_the_note(real):
    await real.ask(ruling(1, "Commas."))
    failed = await real.ask(PruneNotes("m1", 1, "0123abcd", ("a.md",)))
    assert "0123abcd" in failed.error
    assert "Commas." in (real.home.state / "notes/m1/1.md").read_text()


@pytest.mark.parametrize("slug", ["..", "../../x", "/abs", "a\0b", "v1.2", "里程碑"])
async def test_drafts_stay_in_the_state_folder(real, slug):
    draft = await real.ask(WriteDraft(slug, slug, "Text"))
    assert Path(os.path.normpath(draft.path)).parents[1] == real.home.state / "drafts"  # noqa: ASYNC240


async def test_no_other_file_is_read_as_a_draft(real):
    assert (await real.ask(ReadDraft(str(real.home.config)))).code == MISSING


async def test_a_check_that_fails_in_silence_still_counts(real):
    real.configure('drafts.check = "exit 3"')
    assert (await real.ask(WriteDraft("m1", "a", "x"))).problems == "╎ exit code 3"


async def test_a_bad_config_fails_with_cause_and_fix_until_it_is_mended(real):
    real.configure("limits.agnets = 2")
    failed = await real.ask(ReadConfig())
    assert "agnets" in failed.error
    assert "Fix:" in failed.error
    real.configure("limits.agents = 2")
    assert (await real.ask(ReadConfig())).config.limits.agents == 2


async def test_an_unusable_state_folder_fails(real):
    real.home.state.parent.write_text("in the way")
    assert isinstance(await real.ask(WriteDraft("m1", "a", "x")), Failed)
    assert isinstance(await real.ask(ReadConfig()), Failed)


def test_settings_are_parsed_again_only_after_an_edit(real, folder):
    plan = folder / "plan.toml"
    tickets = '[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "A"\n'
    for agents in (4, 5, 6):  # the same size, within one tick of the clock
        plan.write_text(f"limits.agents = {agents}\n{tickets}")
        settings = read_settings(real.home, plan)
        assert settings.config.limits.agents == agents
    assert read_settings(real.home, plan) is settings
