"""The lab's page in Buildbot's sidebar."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template
from wsgiref.types import StartResponse, WSGIEnvironment


class Sidebar:
    """A WSGI application with a link to the lab, and the lab itself in a frame."""

    def __init__(self, address: str) -> None:
        page = Template(Path(__file__).with_name("sidebar.html").read_text(encoding="utf-8"))
        self._page = page.substitute(address=escape(address)).encode()

    def __call__(self, _environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        """Answer every request with the one page."""
        respond("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        return [self._page]
