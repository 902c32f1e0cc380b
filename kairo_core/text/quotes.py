"""Whether a text really has the words that are quoted from it."""

import re

from kairo_core.text.normal_forms import normalize
from kairo_core.text.words import content_words

_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_AROUND = " \"'.,;:!?…。"
_IN_A_WORD = "[0-9a-zà-ɏͰ-ԯ]"


def holds_quote(text: str, quote: str) -> bool:
    """As whole words, so that "art" is not found in "party".

    Letter case, spacing and the style of quotation marks may differ. Stop words alone are no quote.
    """
    wanted, text = bare(quote), plain(text)
    if wanted not in text or not content_words(wanted):
        return False
    before = f"(?<!{_IN_A_WORD})" if re.match(_IN_A_WORD, wanted) else ""
    after = f"(?!{_IN_A_WORD})" if re.match(_IN_A_WORD, wanted[-1]) else ""
    return re.search(before + re.escape(wanted) + after, text) is not None


def bare(quote: str) -> str:
    return plain(quote).strip(_AROUND)


def plain(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().translate(_PLAIN).split())
