"""The resolver: it looks for the model's quote, and classes the support itself."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from frames.rules.values import Evidence
from frames.rules.vocabulary import STRENGTH, Support
from kairo_core.text.quotes import bare, holds_quote, plain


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
    found = [witness for witness in witnesses if _attests(witness, quote)]
    # The strongest counts, and among equals the first: callers give the newest words first.
    if best := max(found, key=lambda witness: STRENGTH[witness.support], default=None):
        return Evidence(best.support, quote.strip(), best.ref, best.said_at)
    return Evidence(Support.UNRESOLVED, quote.strip())


def _attests(witness: Witness, quote: str) -> bool:
    # A tool that echoes its arguments has observed nothing.
    return holds_quote(witness.text, quote) and bare(quote) not in plain(witness.prompted_by)
