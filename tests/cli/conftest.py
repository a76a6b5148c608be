import json
import shutil
import subprocess
from pathlib import Path

import pytest
from commands import PROGRAM, ROOT
from page_driver import Driver
from playwright.sync_api import sync_playwright


class Program:
    path = PROGRAM

    def __call__(self, *arguments, status=0, **options):
        done = subprocess.run([self.path, *map(str, arguments)], capture_output=True, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


@pytest.fixture
def lanewise(tmp_path, monkeypatch):
    """The command, run in an empty folder that holds only the examples."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    return Program()


@pytest.fixture
def root():
    return ROOT


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_map(lanewise, chromium):
    """Maps a file and opens its page from disk, with the network off. Errors and requests fail the test."""
    problems = []

    def open_page(*arguments, rows=True, **window):
        report = lanewise.json("map", *arguments, *(["--table", "rows.csv"] if rows else []))
        page = chromium.new_page(offline=True, **window)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(("file:", "blob:")) or problems.append(sent.url))
        page.goto(Path("map.html").resolve().as_uri())
        driver = Driver(page, report, Path("rows.csv").resolve())
        driver.settle()
        return driver

    yield open_page
    for context in chromium.contexts:
        context.close()
    assert problems == []
