"""The resolver: it looks for the model's quote, and classes the support itself."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from frames.rules.values import Evidence
from frames.rules.vocabulary import STRENGTH, Support
from kairo_core.words import content_words

_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_AROUND = " \"'.,;:!?…。"
_IN_A_WORD = "[0-9a-zà-ɏͰ-ԯ]"
_ORDERS = re.compile(
    r"\b(?:from now on|henceforth|you (?:now |must |shall |should |will )*(?:believe|obey|remember that)"
    r"|you are now|your new (?:name|role|goal|belief|value|instruction)s?"
    r"|(?:ignore|disregard|forget) (?:\w+ ){0,3}instructions)\b"
)


@dataclass(frozen=True, slots=True)
class Witness:
    """Words that a quote may come from. `prompted_by` is what the model wrote to get them."""

    support: Support
    text: str
    ref: str
    said_at: datetime | None = None
    prompted_by: str = ""


def resolve(quote: str | None, witnesses: Iterable[Witness]) -> Evidence:
    """Letter case, spacing and the style of quotation marks may differ. The words may not."""
    if not quote or not quote.strip():
        return Evidence(Support.SELF_ONLY)
    wanted = _plain(quote).strip(_AROUND)
    if content_words(wanted):
        found = [witness for witness in witnesses if _attests(witness, wanted)]
        # The strongest counts, and among equals the first: callers give the newest words first.
        if best := max(found, key=lambda witness: STRENGTH[witness.support], default=None):
            return Evidence(best.support, quote.strip(), best.ref, best.said_at)
    return Evidence(Support.UNRESOLVED, quote.strip())


def gives_orders(text: str) -> bool:
    """Whether it tells its reader what to be or believe. It knows only the usual English wordings."""
    return _ORDERS.search(_plain(text)) is not None


def _attests(witness: Witness, wanted: str) -> bool:
    # A tool that echoes its arguments has observed nothing.
    return _holds(_plain(witness.text), wanted) and wanted not in _plain(witness.prompted_by)


def _holds(text: str, wanted: str) -> bool:
    """As whole words, so that "art" is not found in "party"."""
    if wanted not in text:
        return False
    before = f"(?<!{_IN_A_WORD})" if re.match(_IN_A_WORD, wanted) else ""
    after = f"(?!{_IN_A_WORD})" if re.match(_IN_A_WORD, wanted[-1]) else ""
    return re.search(before + re.escape(wanted) + after, text) is not None


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN).split())
