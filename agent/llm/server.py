"""Where a model server is, and what may be said about it."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from agent.llm.errors import ModelError

# A shorter key is a placeholder such as "x", and hiding each "x" would make a message unreadable.
SHORTEST_SECRET = 4
SETTINGS = {
    "KAIRO_MODEL_URL": "the address of",
    "KAIRO_MODEL_KEY": "the key of",
    "set KAIRO_MODEL_TOOLS=off": "switch tools off for",
    "KAIRO_MODEL": "the model of",
    "KAIRO_CONTEXT_TOKENS": "the window of",
}
_SETTING = re.compile("|".join(SETTINGS))


@dataclass(frozen=True, repr=False)
class Server:
    """`url` is the base URL, which usually ends in /v1."""

    url: str
    key: str = field(default="", repr=False)
    # The connection that it comes from. Empty for the environment's, or the embedded one.
    name: str = ""

    def __repr__(self) -> str:
        return f"Server({self.address!r})"

    @property
    def address(self) -> str:
        """The URL without the parts that can hold credentials."""
        if not self._is_http:
            return "an invalid URL"
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    @property
    def is_loopback(self) -> bool:
        host = (urlsplit(self.url).hostname or "").rstrip(".")
        try:
            number = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost" or host.endswith(".localhost")
        number = getattr(number, "ipv4_mapped", None) or number
        return number.is_loopback or number.is_unspecified

    @property
    def _is_http(self) -> bool:
        try:
            parts = urlsplit(self.url)
            return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            return False

    def check(self) -> None:
        """Refuses what cannot be sent, since the HTTP library's own complaint would show the key."""
        if not self._is_http:
            raise ModelError(
                "The model server's URL is not valid. Set KAIRO_MODEL_URL to one like http://localhost:11434/v1.",
                code="bad_url",
            )
        key = self.key.strip()
        if not (key.isascii() and key.isprintable()):
            raise ModelError(
                f"The key for the model server at {self.address} has a character that cannot be sent. "
                "Copy it into KAIRO_MODEL_KEY again.",
                code="auth",
            )

    def in_its_terms(self, advice: str) -> str:
        """Advice names the environment's settings, which are no remedy for a named connection."""
        if not self.name:
            return advice
        return _SETTING.sub(lambda found: f"{SETTINGS[found[0]]} the connection “{self.name}”", advice)

    def redact(self, text: str) -> str:
        parts = urlsplit(self.url)
        password = parts.password or ""
        values = (pair.rpartition("=")[2] for pair in parts.query.split("&"))
        for secret in (self.key.strip(), password, unquote(password), *values):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]")
        return text
