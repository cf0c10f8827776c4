"""The page as a reader uses it: index.html alone, opened from disk in Chromium."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from mlcbench.analysis.criteria import BUILT_IN
from mlcbench.analysis.report import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# CI installs the browser, so there its absence is a failure.
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="chromium is not on PATH")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def folder(metrics, upgraded, tmp_path_factory):
    """Two views of two groups, on all criteria. Three datasets allow no test, which saves its figures."""

    def loss(rows):
        return 0.2 * (rows["threshold"] == "fixed") + np.random.default_rng(0).random(len(rows)) / 50

    rows = metrics(loss, transformation=["lpw"], base=["j48", "nb"], threshold=["scut", "fixed"], datasets=3)
    rows = upgraded(rows).assign(**{criterion.name: rows["hamming_loss"] for criterion in BUILT_IN})
    rows["fit_seconds"] = np.where(rows["base"] == "nb", 9.0, 10.0)  # as text, 10 would sort first
    source = tmp_path_factory.mktemp("run")
    (source / "metrics").mkdir()
    rows.assign(beta=np.nan).to_parquet(source / "metrics/0.parquet")
    return write_report(source).parent


@pytest.fixture(scope="module")
def context():
    sync_api = pytest.importorskip("playwright.sync_api")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_api.sync_playwright() as playwright:
        # Chromium does not start as root with its sandbox on.
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=QUIET, chromium_sandbox=not is_root
        )
        yield browser.new_context(viewport={"width": 1280, "height": 800}, offline=True)


@pytest.fixture
def page(context, folder, tmp_path):
    errors = []
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error))
    shutil.copy(folder / "index.html", tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    yield page
    page.close()
    assert not errors


def tab(page, section, name):
    return page.locator(section).get_by_role("tab", name=name, exact=True)


def open_views(page):
    return set(page.locator("[data-choice=view] > .bar > [aria-selected=true]").all_text_contents())


def shown_means(page):
    return page.locator("#means figcaption:visible").inner_text().partition(" (")[0]


def column(page, position):
    return page.locator(f"#leaderboard tbody tr > :nth-child({position})").all_inner_texts()


def test_choices_survive_a_reload_back_and_a_shared_link(page, context):
    assert shown_means(page) == "LPW / J48, like for like: micro F1 loss"
    tab(page, "#findings", "As published").click()
    assert open_views(page) == {"As published"}
    tab(page, "#means", "LPW / NB").click()
    tab(page, "#means", "coverage").click()
    assert page.url.endswith("?view=as-published&group=lpw-nb&criterion=coverage#means")
    page.reload()
    assert shown_means(page) == "LPW / NB, as published: coverage"
    other = context.new_page()
    other.goto(page.url)
    assert shown_means(other) == "LPW / NB, as published: coverage"
    other.wait_for_function("Math.abs(document.getElementById('means').getBoundingClientRect().top) < 60")
    other.close()
    page.go_back()
    assert shown_means(page) == "LPW / NB, as published: micro F1 loss"
    page.get_by_role("link", name="At a glance").click()
    assert open_views(page) == {"As published"}
    for _ in range(3):
        page.go_back()
    assert open_views(page) == {"Like for like"}


def test_tabs_follow_the_aria_pattern(page):
    first, second = tab(page, "#findings", "Like for like"), tab(page, "#findings", "As published")
    first.focus()
    for key, chosen, other in (
        ("ArrowRight", second, first),
        ("ArrowRight", first, second),
        ("End", second, first),
    ):
        page.keyboard.press(key)
        assert chosen.evaluate("tab => [tab === document.activeElement, tab.ariaSelected]") == [True, "true"]
        assert (chosen.get_attribute("tabindex"), other.get_attribute("tabindex")) == ("0", "-1")
    panel = page.locator("#findings").get_by_role("tabpanel", name="As published")
    assert panel.get_attribute("id") == second.get_attribute("aria-controls")
    assert page.locator("#findings [role=tabpanel]:visible").count() == 1


def test_the_leaderboard_sorts_by_number_and_keeps_its_order_in_the_url(page):
    places = column(page, 2)
    fit = page.locator("#leaderboard").get_by_role("button", name="Fit, s")
    fit.click()
    assert column(page, 6) == ["9.50"] * 6 + ["10.5"] * 6
    fit.click()
    page.reload()
    assert column(page, 6) == ["10.5"] * 6 + ["9.50"] * 6
    assert page.locator("#leaderboard [aria-sort=descending]").inner_text() == "Fit, s"
    page.locator("#leaderboard").get_by_role("button", name="Wins").click()
    wins = list(map(int, column(page, 5)))
    assert wins == sorted(wins, reverse=True) and wins[0] > 0
    for _ in range(3):
        page.go_back()
    assert column(page, 2) == places


def test_exports_work_from_a_lone_file(page, folder):
    tab(page, "#provenance", "BibTeX").click()
    links = page.locator("#leaderboard .files a, #provenance .files a:text('BibTeX')").all()
    assert [link.inner_text() for link in links] == ["CSV", "LaTeX", "PDF", "SVG", "BibTeX"]
    for link in links:
        with page.expect_download() as download:
            link.click()
        written = folder / link.get_attribute("href")
        assert download.value.suggested_filename == written.name
        assert download.value.path().read_bytes() == written.read_bytes()


@pytest.mark.parametrize("width", [1280, 390])
def test_a_wide_table_says_so_and_keeps_its_row_names(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("#all-criteria thead th:visible").all_inner_texts()[1] == "micro F1 loss"
    assert "more columns" in page.locator("#all-criteria .more:visible").inner_text()
    box = page.locator("#all-criteria .rows:visible")
    box.evaluate("box => box.scrollTo(box.scrollWidth, 0)")
    frame, name, last = (
        part.bounding_box()
        for part in (box, *(box.locator(f"tbody {s}").first for s in ("th", "td:last-child")))
    )
    assert name["x"] == pytest.approx(frame["x"], abs=1)
    assert name["x"] + name["width"] <= last["x"] <= frame["x"] + frame["width"] - last["width"] + 1
    # Figures are drawn with letters of at least 8 points, at 1.45 pixels to the point.
    scales = page.locator("img:visible").evaluate_all(
        "all => all.map((i) => i.width / i.getAttribute('width'))"
    )
    assert 8 * 1.45 * min(scales) >= 7.8


def test_every_column_is_printed_on_a4(page, tmp_path):
    page.pdf(path=tmp_path / "page.pdf", format="A4", prefer_css_page_size=False)
    page.set_viewport_size({"width": 703, "height": 1000})  # A4 within the page's margins
    page.emulate_media(media="print")
    pieces = page.locator("#all-criteria table:visible").all()
    titles = [piece.locator("thead th").all_text_contents() for piece in pieces]
    assert len(pieces) > 1 and {names[0] for names in titles} == {"Method"}
    assert sorted(title for names in titles for title in names[1:]) == sorted(c.title for c in BUILT_IN)
    assert max(page.locator("table:visible").evaluate_all("all => all.map((t) => t.offsetWidth)")) <= 703
    if shutil.which("pdftotext"):
        text = subprocess.run(
            ["pdftotext", tmp_path / "page.pdf", "-"], capture_output=True, text=True
        ).stdout
        printed = text.partition("All criteria")[2].partition("Findings")[0]
        assert len(re.findall(r"\b0\.\d{3}\b", printed)) == 12 * len(BUILT_IN)
