"""The link of whoever starts the page. Loopback is open to every account on a machine, so it has a token too."""

import html
import re
import secrets
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from regild.files import atomic_path


def new_token() -> str:
    return secrets.token_urlsafe(32)


def lasting_token(folder: Path) -> str:
    """The same after a restart, so that a tab that is still open can save what it holds."""
    path = folder / "page-token"
    with suppress(FileNotFoundError):
        if re.fullmatch(rb"[\w-]{43}", kept := path.read_bytes()):
            return kept.decode()
    _write_privately(path, token := new_token())
    return token


def open_in_browser(link: str, folder: Path) -> None:
    """Through a file, as Jupyter does, since any account can read a browser's command line."""
    page, href = folder / "open-page.html", html.escape(link)
    _write_privately(page, f'<meta http-equiv="refresh" content="0;url={href}"><a href="{href}">Open regild</a>\n')
    # On a thread, since some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[page.resolve().as_uri()], daemon=True).start()


def _write_privately(path: Path, text: str) -> None:
    with atomic_path(path) as draft:
        draft.touch(mode=0o600)
        draft.write_text(text, encoding="utf-8")
