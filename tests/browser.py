"""A page in headless Chromium, held to no errors and no request to anywhere else."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Browser, Page, Route, sync_playwright


@contextmanager
def running_chromium() -> Iterator[Browser]:
    """Share it within a file and no further: while it runs, its thread can have no other event loop."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser


@contextmanager
def opened_page(
    browser: Browser, url: str, width: int = 1280, height: int = 900, expected_errors: tuple[str, ...] = ()
) -> Iterator[Page]:
    """A file may request only itself, and a served page only its own server. Other requests are never sent.

    A console error passes if it contains one of `expected_errors`.
    """
    home = urlsplit(url)
    own = 3 if home.scheme == "file" else 2
    errors: list[str] = []
    outside: list[str] = []

    def screen(route: Route) -> None:
        if urlsplit(route.request.url)[:own] == home[:own]:
            route.continue_()
        else:
            outside.append(route.request.url)
            route.abort()

    with browser.new_context(viewport={"width": width, "height": height}) as context:
        page = context.new_page()
        page.route("**/*", screen)
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(url)
        yield page
    assert outside == []
    assert [error for error in errors if not any(expected in error for expected in expected_errors)] == []
