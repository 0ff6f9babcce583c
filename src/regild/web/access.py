"""Where the page is served, and who can reach it there. The command imports this before anything slow."""

import errno
import ipaddress
import socket
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from regild.errors import InputError

DEFAULT_PORT = 8765
_PORTS_TRIED = 50

Role = Literal["reviewer", "lead"]


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = _address(host)
    return host == "localhost" if address is None else address.is_loopback


def checked_origin(url: str) -> str:
    """An address as a browser would send it in the Origin header."""
    try:
        parts = urlsplit(url.strip().lower())
        usual_port = parts.port == {"http": 80, "https": 443}[parts.scheme]
    except (ValueError, KeyError):
        parts = None
    if parts is None or not parts.hostname or parts.path.strip("/") or parts.query or parts.username:
        raise InputError(
            f"{url!r} is not the page's address. Give http:// or https:// and a host, with no path: https://review.example.org"
        )
    return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if usual_port else parts.netloc}"


@dataclass
class Access:
    """Who can reach the page, and so what is asked of them."""

    host: str = "127.0.0.1"  # the bind address
    public_url: str | None = None  # where a proxy serves the page
    always_sign_in: bool = False

    def __post_init__(self) -> None:
        self.public_url = None if self.public_url is None else checked_origin(self.public_url)

    @property
    def is_exposed(self) -> bool:
        """Whether requests cross a network in the clear."""
        return not self.public_url.startswith("https:") if self.public_url else not is_loopback(self.host)

    def address(self, port: int) -> str:
        """Where a browser finds the page."""
        name = socket.gethostname() if self.host in ("0.0.0.0", "::", "") else self.host
        return self.public_url or f"http://{f'[{name}]' if ':' in name else name}:{port}"

    @property
    def needs_sign_in(self) -> bool:
        """Whether it is meant for others than whoever starts it."""
        return self.always_sign_in or self.public_url is not None or not is_loopback(self.host)

    def knows(self, host: str) -> bool:
        """A name that someone else controls could be pointed at this server, so only these are answered."""
        if is_loopback(host) or not self.needs_sign_in:
            return is_loopback(host)
        own_names = (self.host.lower(), socket.gethostname().lower(), urlsplit(self.public_url or "").hostname)
        return _address(host) is not None or host in own_names


def listen(host: str, port: int | None) -> socket.socket:
    """With no `port`, the default or the next free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            listener = socket.create_server((host, candidate), family=family, backlog=256)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(
                    f"Cannot listen on {host}, port {candidate}: {error}. Check --host and --port."
                ) from error
        else:
            # Connections inherit it. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Port {candidate} is in use, perhaps by another `regild review`. Choose another with --port.")
