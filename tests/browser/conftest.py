"""Chromium, the command and the corpus. A test fails if one that it needs is missing."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"

# Only a broken page waits this long; a busy machine must not fail a test.
expect.set_options(timeout=30_000)


def path_from(variable):
    value = os.environ.get(variable)
    if not value or not Path(value).expanduser().exists():
        pytest.fail(f"{variable} must name an existing path, not {value!r}")
    return Path(value).expanduser().resolve()


@pytest.fixture(scope="session")
def fixtures():
    return FIXTURES


@pytest.fixture(scope="session")
def corpus():
    return path_from("ISA_INFO_CORPUS")


@pytest.fixture(scope="session")
def isa_info():
    """Runs the command among the fixtures and returns what it prints."""
    binary = path_from("ISA_INFO")

    def run(*arguments, code=0):
        done = subprocess.run(
            [binary, *arguments],
            cwd=FIXTURES,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == code, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def records(isa_info):
    """The kernel records that the command gives for some arguments."""

    def read(*arguments):
        lines = isa_info("kernels", "--format", "jsonl", *arguments).splitlines()
        return [json.loads(line) for line in lines]

    return read


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.fail("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def report(browser, isa_info, tmp_path):
    """Writes report.html and opens it offline. An error or another request fails the test."""
    file = tmp_path / "report.html"
    contexts, errors, requests = [], [], set()

    def open_page(*arguments, code=0, **settings):
        isa_info("report", *arguments, "-o", file, code=code)
        settings.setdefault("viewport", {"width": 1360, "height": 900})
        contexts.append(browser.new_context(offline=True, **settings))
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: requests.add(request.url.split("#")[0]))
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
    assert requests == {file.as_uri()}
