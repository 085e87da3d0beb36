"""Drive the app in a real Chromium, for the benchmarks and the tests."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
PATIENCE = 120_000  # ms


@contextmanager
def chromium() -> Iterator[Browser]:
    """The browser on `PATH`, drawing in software."""
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@contextmanager
def app(*arguments: str, python: str | Path = sys.executable, **popen: Any) -> Iterator[str]:
    """Run `eqgino app`, and give the address that it prints."""
    command = [str(python), "-m", "eqgino_surrogate", "app", "--no-browser", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **popen) as process:
        try:
            assert process.stdout
            yield re.findall(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def visit(browser: Browser, address: str, width: int = 1366, height: int = 768) -> Page:
    """A new session, with its first answer showing."""
    page = browser.new_page(viewport={"width": width, "height": height})
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    page.wait_for_selector("#view0 .grip")
    return page


def state(page: Page, key: str) -> Any:
    """A value that the page and the session share."""
    return page.evaluate("key => trame.state.get(key)", key)


@contextmanager
def answered(page: Page) -> Iterator[None]:
    """Wait, after the block, until the session has drawn a new answer and is idle."""
    before = state(page, "answers")
    yield
    page.wait_for_function("n => trame.state.get('answers') > n && !trame.state.get('busy')", arg=before)
