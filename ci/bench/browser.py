"""Headless Chromium on a lab's dashboard, through chromedriver."""

import base64
import json
import os
import re
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WAIT_SECONDS = 20


def post(address: str, body: object) -> Any:  # noqa: ANN401 - any JSON
    """Give the value of a WebDriver command."""
    request = urllib.request.Request(address, json.dumps(body).encode())
    with urllib.request.urlopen(request) as answer:
        return json.load(answer)["value"]


@contextmanager
def started(command: list[str], pattern: str) -> Iterator[str]:
    """Run a server until the end, and give what a pattern finds in its greeting."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(it[1] for line in process.stdout or [] if (it := re.search(pattern, line)))
        finally:
            process.terminate()


@dataclass(frozen=True)
class Browser:
    """A window, and the site that it shows."""

    session: str
    site: str

    def open(self, path: str) -> None:
        """Go to a page of the site."""
        post(f"{self.session}/url", {"url": self.site + path})

    def value(self, expression: str) -> Any:  # noqa: ANN401 - any JSON
        """Give the value of a JavaScript expression, which may await."""
        script = f"return (async () => ({expression}))()"
        return post(f"{self.session}/execute/sync", {"script": script, "args": []})

    def wait(self, expression: str) -> Any:  # noqa: ANN401 - any JSON
        """Give its value once that is true."""
        end = time.monotonic() + WAIT_SECONDS
        while not (value := self.value(expression)):
            if time.monotonic() > end:
                raise TimeoutError(expression)
            time.sleep(0.05)
        return value

    def text(self, selector: str) -> str:
        """Give an element's text, once it has some."""
        return str(self.wait(f"document.querySelector({json.dumps(selector)})?.innerText"))

    def devtools(self, command: str, **params: object) -> Any:  # noqa: ANN401 - any JSON
        """Call Chromium's own protocol."""
        return post(f"{self.session}/goog/cdp/execute", {"cmd": command, "params": params})

    def screenshot(self, file: Path) -> None:
        """Save the window's picture."""
        file.write_bytes(base64.b64decode(self.devtools("Page.captureScreenshot")["data"]))


@contextmanager
def on_dashboard(framelab: Path, lab: Path) -> Iterator[Browser]:
    """Serve a lab on loopback, and open a browser beside it."""
    flags = ["--headless", "--disable-gpu", "--no-proxy-server", "--window-size=1600,1100"]
    flags += ["--disable-background-networking", "--autoplay-policy=no-user-gesture-required"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    serve = [str(framelab), "serve", f"--lab={lab}", "--listen=127.0.0.1:0"]
    with (
        started(serve, r"Listening on (\S+)") as site,
        started(["chromedriver", "--port=0"], r"successfully on port (\d+)") as port,
    ):
        wishes = {"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}}
        driver = f"http://127.0.0.1:{port}/session"
        session = f"{driver}/{post(driver, wishes)['sessionId']}"
        try:
            yield Browser(session, site)
        finally:
            urllib.request.urlopen(urllib.request.Request(session, method="DELETE")).close()
