import random
import sys
import unicodedata
from itertools import pairwise

import pytest
from django.template import Context, Template

from kairo_core.console.search import containing
from kairo_core.text.normal_forms import normalize
from kairo_core.text.quotes import plain
from kairo_core.text.words import terms

# Marks of several classes, letters that compose with them, and signs that decompose into marks.
ALPHABET = (
    "\u0301\u0316\u0323\u0344\u0345\u05b0\u0f73\u3099\uff9e\U0001d165" * 6 + "aeǖｶ한\u1100\u1161´ \u034f"
)


def swaps(form, text):
    """How many steps Python's insertion sort takes for the marks in it."""
    apart = "".join(unicodedata.normalize(form.replace("C", "D"), one) for one in text)
    count, stack = 0, []
    for order in map(unicodedata.combining, apart):
        stack = [*stack, order] if order else []
        count += sum(earlier > order for earlier in stack)
    return count


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_the_result_is_pythons_own_so_an_older_word_index_still_holds(form):
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.choices(ALPHABET[: chance.choice((60, None))], k=chance.randrange(200)))
        assert normalize(form, f"e{text}") == unicodedata.normalize(form, f"e{text}")


def handed_to_python(read, text, monkeypatch):
    asked, real = [], unicodedata.normalize
    with monkeypatch.context() as patch:
        patch.setattr(unicodedata, "normalize", lambda *given: asked.append(given) or real(*given))
        read(text)
    assert asked
    return asked


@pytest.mark.parametrize(
    "read",
    [
        terms,
        plain,
        lambda text: containing([(1, text)], "x"),
        lambda text: Template("{{ text|truncatechars:9 }}").render(Context({"text": text})),
    ],
    ids=("terms", "quotes", "console", "templates"),
)
@pytest.mark.parametrize("pair", ["\u0301\u0316", "\u0f73\u0f73", "\u0301\uff9e"])
def test_stacked_accents_are_ordered_in_linear_work(read, pair, monkeypatch):
    text = "x" + pair * 500
    assert sum(swaps(*given) for given in handed_to_python(read, text, monkeypatch)) < 20 * len(text)


def test_no_character_that_decomposes_into_a_mark_is_overlooked(monkeypatch):
    every = map(chr, range(sys.maxunicode + 1))
    marks = "".join(one for one in every if unicodedata.combining(unicodedata.normalize("NFKD", one)[0]))
    *_, (_, last) = handed_to_python(lambda text: normalize("NFKD", text), marks, monkeypatch)
    assert all(0 < first <= second for first, second in pairwise(map(unicodedata.combining, last)))
