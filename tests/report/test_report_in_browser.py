"""The report as its reader meets it: opened from a file in headless Chromium."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from report_cases import fan

import veloflow

AWKWARD = '</script><b>$x$</b> & "co"'
NAMES = ["Stem", "Early", "Middle", "Neuron", "=Glia", "001", AWKWARD]


@pytest.fixture(scope="module")
def case():
    return fan(NAMES, trust="low")


@pytest.fixture(scope="module")
def opened(case, tmp_path_factory):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    path = tmp_path_factory.mktemp("report") / "report.html"
    veloflow.report(case[0], path, name="<i>Fan</i>", genes=["gene7"], **case[1])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(offline=True, viewport={"width": 1280, "height": 800})
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(path.as_uri())
        yield page, requests, errors, path
        browser.close()


@pytest.fixture
def page(opened):
    return opened[0]


def table(page, title):
    return page.locator("details", has=page.get_by_role("heading", name=title))


def test_it_opens_offline_with_every_picture_and_no_error(opened):
    page, requests, errors, path = opened
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert errors == []
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 12
    assert min(widths) > 400
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_the_verdict_and_streams_are_on_the_first_screen_and_sections_follow(page):
    assert page.locator(".verdict .word").text_content() == "low"
    assert page.locator(".verdict li").all_text_contents() == ["Separate sets of genes agree."]
    assert page.evaluate("document.images[0].getBoundingClientRect().top + scrollY") < 400
    expected = "Direction Quality Scores Trajectories Fates Drivers Regulators Pathways Methods"
    assert " ".join(page.locator("h2").all_text_contents()) == expected


def test_only_what_rests_on_the_velocity_is_marked(page):
    for section in "trajectories", "fates", "drivers", "regulators", "pathways":
        headings = page.locator(f"#{section} h3").all_text_contents()
        assert headings
        assert all(heading.endswith("rests on velocity of low trust") for heading in headings)
    assert page.locator("#quality .badge").count() == 0


def test_names_stay_text(page):
    assert page.locator("h1").text_content() == "<i>Fan</i>"
    assert page.locator("header .key li").all_text_contents() == NAMES
    page.select_option("#colour-by", "Cell type")
    assert page.locator("#embedding .legendtext").all_text_contents() == NAMES
    assert page.locator("main b").count() == 0


def test_tables_are_searched_and_sorted(page):
    drivers = table(page, "Top drivers")
    drivers.get_by_role("searchbox").fill("neuron GENE12")
    assert drivers.locator("tbody tr:visible td").all_text_contents()[:3] == [
        "Gene12",
        "7",
        "Neuron",
    ]
    assert drivers.locator("output").text_content() == "1 of 120 rows"
    drivers.get_by_role("searchbox").fill("")
    for first in "1", "60":  # as text, 9 would come last
        drivers.get_by_role("button", name="rank").click()
        assert drivers.locator("tbody td").nth(1).text_content() == first


@pytest.mark.parametrize("view", ["Pseudotime", "Confidence", "Fate: Neuron"])
def test_the_embedding_gives_each_cell_its_own_value(page, case, view):
    adata, tables = case
    truth = {
        "Pseudotime": adata.obs["velocity_pseudotime"],
        "Confidence": adata.obs["confidence"],
        "Fate: Neuron": tables["fates"].query("lineage == 'Neuron'")["probability"],
    }[view].to_numpy()
    page.select_option("#colour-by", view)
    drawn = page.evaluate(
        "(({x, y, marker}) => [x, y, marker.color])(document.getElementById('embedding').data[1])"
    )
    x, y, colours = np.array(drawn)
    place = adata.obsm["X_umap"] - adata.obsm["X_umap"].min(axis=0)
    place = np.rint(place / place.max(axis=0) * 65535)
    np.testing.assert_allclose(
        colours[np.lexsort((y, x))], truth[np.lexsort(place.T[::-1])], atol=0.003
    )


def test_a_cell_type_has_one_colour_everywhere(page):
    page.select_option("#colour-by", "Cell type")
    in_embedding = page.evaluate(
        "[...document.querySelectorAll('#embedding .legend .scatterpts')].map(p => p.style.fill)"
    )
    keys = page.evaluate(
        "[...document.querySelectorAll('.key li')]"
        ".map(li => [li.textContent, li.firstChild.style.backgroundColor])"
    )
    assert page.locator("#fates .key li").all_text_contents() == ["Neuron", AWKWARD]
    assert {tuple(key) for key in keys if key[0] in NAMES} == {
        *zip(NAMES, in_embedding, strict=True)
    }
