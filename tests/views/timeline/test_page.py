"""The page in headless Chromium. Every test also checks for no request and no error."""

import os
import shutil

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from adapters.ui.cli.main import main
from adapters.views.timeline.content import Forecast
from adapters.views.timeline.page import render
from runtime import HOUR, MINUTE
from tests import awkward
from tests.views.timeline.browser import chromium
from tests.views.timeline.runs import calm, ticket, timeline_of

MARKUP = '</script><img src="x.png" onerror="document.title=1"><!-- $data ${x} &amp;'
SECRET = "ghp_0123456789abcdefghijklmnop"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    title = f"{MARKUP} \u202eevil\x1b[2J {SECRET}"
    tickets = [ticket(1, "hot.py"), ticket(2, title=title), ticket(3, "hot.py")]
    content = timeline_of(calm(tickets, asks=True))
    forecasts = [
        Forecast("", 0, (HOUR, 2 * HOUR, 3 * HOUR), True, 90 * MINUTE),
        Forecast("", MINUTE, (MINUTE, 2 * MINUTE, 3 * MINUTE), False, 90 * MINUTE),
    ]
    path = tmp_path_factory.mktemp("page") / "timeline.html"
    path.write_bytes(render(replace(content, title=MARKUP, forecasts=forecasts)))
    return path


@pytest.fixture(scope="module")
def tab():
    if not shutil.which("chromium"):
        stop = pytest.fail if os.environ.get("HUNTAWAY_REQUIRE_TOOLS") else pytest.skip
        stop("chromium is not on the PATH")
    with chromium() as browser:
        yield browser.new_page(viewport={"width": 1200, "height": 800}, offline=True)


@pytest.fixture
def complaints():
    return []


@pytest.fixture
def page(tab, file, complaints):
    requests = []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(str(error)),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto(file.as_uri())
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (requests, complaints) == ([file.as_uri()], [])


def lanes(page):
    return page.locator("#lanes .id").all_text_contents()


def test_a_click_shows_the_messages_behind_a_bar_and_leads_to_the_cause_of_a_wait(page):
    details = page.locator("#details")
    assert "2 tickets, linked by 1 shared file" in page.inner_text("#verdict")

    page.click('[data-ticket="#1"] .build')
    assert "instruction: implement" in details.inner_text()
    assert "report.implemented" in details.inner_text()
    assert "report.plan" not in details.inner_text()

    page.fill("#filter", "#3")
    assert lanes(page) == ["#3"]
    page.click('[data-ticket="#3"] .files')
    assert "Waits for hot.py, held by #1" in details.inner_text()
    page.click("#details .link")
    assert page.locator('[data-ticket="#1"] .chosen').count() == 1

    page.check("#only-critical")
    assert lanes(page) == ["#1", "#3"]
    page.click(".question >> nth=-1")
    assert "Answer: Approve it" in details.inner_text()


def test_a_train_names_its_tickets_and_its_end(page):
    page.click("#top .bar.train >> nth=0")

    details = page.inner_text("#details")
    assert all(words in details for words in ("Train 1", "#1 landed", "Verifying"))


def test_keys_reach_each_bar_and_zoom(page):
    def width():
        return page.locator(".axis .track").bounding_box()["width"]

    page.focus("#chart")
    for key in (*["ArrowDown"] * 5, "Home", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#details h2").startswith("#2 ")
    page.keyboard.press("End")
    assert page.inner_text("#details h2") == "Cleans up"
    page.keyboard.press("Escape")
    assert page.is_hidden("#details")

    whole = width()
    page.keyboard.press("+")
    assert width() == pytest.approx(2 * whole, rel=0.05)
    page.keyboard.press("0")
    assert width() == whole


def test_text_stays_text_and_the_policy_forbids_the_network(page, file, complaints):
    page.click('[data-ticket="#2"] .name')

    assert page.inner_text("h1") == MARKUP
    assert page.inner_text("#details h2") == rf"#2 {MARKUP} \u202eevil\x1b[2J [hidden]"
    assert page.locator("img").count() == 0
    assert SECRET not in file.read_text(encoding="utf-8")

    assert complaints == []
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    assert any("default-src 'none'" in complaint for complaint in complaints)
    complaints.clear()


def test_forecasts_stand_beside_the_finish_in_light_and_dark(page):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    assert "1 of 2 forecasts had that" in page.inner_text("#forecast-verdict")
    assert page.locator("#forecast-rows td:last-child").all_inner_texts() == [
        "30 min earlier, within the band",
        "1 h 28 min later, outside the band",
    ]

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.click("#theme")
    assert background() == light


def test_simulate_writes_the_page(tmp_path):
    plan, path = tmp_path / "plan.toml", tmp_path / "page.html"
    plan.write_text('[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "Uno"')

    def simulate(report):
        return CliRunner().invoke(main, ["simulate", str(plan), "--report", str(report)])

    assert simulate(path).exit_code == 0
    assert '"title":"Uno"' in path.read_text(encoding="utf-8")
    assert "cannot write the report" in simulate(tmp_path / "no" / "page.html").output
    assert simulate(plan).exit_code == 2
    assert simulate(path).exit_code == 0

    misplaced = CliRunner().invoke(main, ["simulate", "--report", str(plan)])
    assert (misplaced.exit_code, "is no timeline" in misplaced.output) == (2, True)
    assert "Uno" in plan.read_text()


def test_awkward_titles_and_paths_stay_text(tab, tmp_path):
    path, markup = tmp_path / "timeline.html", " ".join(awkward.MARKUP)
    tickets = [ticket(number, markup, title=f"{markup} \x1b\u202e") for number in (1, 2)]
    path.write_bytes(render(timeline_of(calm(tickets, asks=True, by="files"))))
    tab.goto(path.as_uri())

    for target in ('[data-ticket="#2"] .name', '[data-ticket="#2"] .files'):
        tab.click(target)
        assert awkward.lost_from(tab.inner_text("#details"), awkward.MARKUP) == []
        assert awkward.obeyed_in(tab.inner_text("body").replace("\t", " ")) == []
    assert tab.locator("img").count() == 0
