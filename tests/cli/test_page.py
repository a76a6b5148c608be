"""The page in Chromium, opened from disk with the network off."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = "</script><!--<img src=x onerror='document.title=1'>/*data*/"


@pytest.fixture
def page(lanewise):
    frame = (
        pd.read_csv("examples/garden.csv").replace("fern", MARKUP).rename(columns={"height_cm": f"h{MARKUP}"})
    )
    frame.to_csv("garden.csv", index=False)
    lanewise("map", "garden.csv", "--label", "kind", "--table", "rows.csv")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(offline=True).new_page()
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
        page.goto(Path("map.html").resolve().as_uri())
        yield page
        assert problems == []


def dots(page):
    """Each row's place on the screen and the colour drawn there."""
    return page.evaluate("""async () => {
        for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
        const { scale, left, top } = plot.view, { width, height } = plot.canvas;
        const pixels = plot.canvas.getContext("2d").getImageData(0, 0, width, height).data;
        return data.clusters.map((_, row) => {
            const x = left + data.xy[2 * row] * scale, y = top - data.xy[2 * row + 1] * scale;
            const at = 4 * (Math.round(y) * width + Math.round(x));
            return { x, y, colour: [...pixels.slice(at, at + 3)] };
        });
    }""")


def test_every_row_is_drawn_and_a_rule_picks_out_its_cluster(page):
    page.evaluate("plot.tags = []; plot.redraw()")
    page.locator(".rule").nth(1).click()
    colours = [dot["colour"] for dot in dots(page)]
    assert all(min(colour) < 240 for colour in colours)
    assert [min(colour) < 200 for colour in colours] == list(pd.read_csv("rows.csv")["cluster"] == 1)


def test_hover_shows_the_row_and_markup_stays_text(page):
    rows = pd.read_csv("rows.csv")
    row = rows.index[rows["kind"] == MARKUP][0]
    dot = dots(page)[row]
    page.mouse.move(dot["x"], dot["y"])
    expect(page.locator("#tooltip")).to_contain_text(f"row{row + 1}cluster{rows['cluster'][row]}kind{MARKUP}")
    expect(page.locator("#rules")).to_contain_text(f"h{MARKUP} <=")
    assert (page.title(), page.locator("img").count()) == ("garden.csv", 0)


def test_zoom_keeps_the_pointed_place_and_drag_moves_the_map(page):
    before = dots(page)
    page.mouse.move(before[0]["x"], before[0]["y"])
    page.mouse.wheel(0, -400)
    page.wait_for_function("() => plot.zoom > 1")
    page.mouse.down()
    page.mouse.move(before[0]["x"] + 30, before[0]["y"])
    page.mouse.up()
    after = dots(page)
    assert after[0]["x"] == pytest.approx(before[0]["x"] + 30, abs=3)
    assert (after[1]["y"] - after[0]["y"]) / (before[1]["y"] - before[0]["y"]) > 2
    page.click("#reset")
    assert dots(page)[1]["x"] == pytest.approx(before[1]["x"])


def test_colouring_by_label_shows_a_legend(page):
    before = dots(page)
    page.select_option("#colour", "label")
    expect(page.locator("#legend button")).to_have_text([MARKUP, "lavender", "sunflower", "thyme"])
    assert dots(page) != before
