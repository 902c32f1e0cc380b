import json

import pytest

from agent.prompts.markers import defused, excerpt, item
from kairo_core.erasure.columns import scrubbed
from kairo_core.erasure.literal import Literal
from kairo_core.erasure.quotes import Quotes
from kairo_core.errors import Refused

AWKWARD = 'Straße "7"\nC:\\tmp <kairo: é 🔑'


@pytest.mark.parametrize(
    "copy",
    [
        str,
        str.upper,
        defused,
        lambda text: " ".join(text.split()),
        lambda text: item("x", text)[5:-1],
        lambda text: json.dumps(text)[1:-1],
        lambda text: json.dumps(json.dumps(text, ensure_ascii=False)[1:-1])[1:-1],
    ],
)
def test_a_text_is_found_however_it_was_copied(copy):
    assert Literal(AWKWARD).from_copy(f"a {copy(AWKWARD)} z") == "a [erased] z"


@pytest.mark.parametrize(
    ("text", "body", "left"),
    [
        ("walrusplum9931", "My password is walrusp…", "My password is [erased]…"),
        ("walrusplum9931", "- the user said: …plum9931. Next\n", "- the user said: …[erased]. Next\n"),
        ("walrusplum9931", "- the user said: it is walrus\n", "- the user said: it is [erased]\n"),
        ("walrusplum9931", "A walrus ate a plum.", "A walrus ate a plum."),
        ("4111 1111 1111 1111", "card 4111111111111111", "card [erased]"),
        ("newsecret", r"C:\newsecret", r"C:\[erased]"),
        ("东京", "我下周要去东京出差", "我下周要去[erased]出差"),
        ("하나", "하난", "하난"),
        ("erase", "[erased], or erase", "[erased], or [erased]"),
        ("abab", "ababab!", "[erased]!"),
    ],
)
def test_pieces_go_only_where_a_copy_was_cut(text, body, left):
    assert Literal(text).from_copy(body) == left


def test_no_piece_of_a_long_key_outlasts_an_excerpt():
    key = "".join(f"k{number:03}" for number in range(400))
    for copy in (excerpt(f"It is {key}.", 100), f"…{key[300:500]}…"):
        assert "k" not in Literal(key).from_copy(copy)


@pytest.mark.parametrize("text", ["", " \n ", "a"])
def test_a_text_that_is_everywhere_is_refused(text):
    with pytest.raises(Refused, match="at least 2"):
        Literal(text)


def test_a_text_across_an_earlier_mark_is_refused_since_it_could_never_be_found():
    with pytest.raises(Refused, match="each side"):
        Literal("pin [erased] at the credit union")


def test_a_short_text_breaks_no_reference_and_no_schema():
    stored = {"ref": "memory:12345678-1234-1234-1234-123456789012", "note": ["pin 1234, see ref"]}
    assert scrubbed(stored, Literal("1234").from_copy) == stored | {"note": ["pin [erased], see ref"]}
    assert scrubbed(stored, Literal("ref").from_copy).keys() == stored.keys()


def test_prose_quotes_by_a_long_run_or_a_code_and_a_copy_by_a_short_run():
    quotes = Quotes(["The spare key to the shed is under the third pot, code ZX-48213."])
    assert quotes.from_prose("So THE SPARE key to the shed is lost.") == "So [erased] lost."
    assert quotes.from_prose("Try zx-48213 on the third pot.") == "Try [erased] on the third pot."
    assert quotes.from_copy("said: …are key to the sh…") == "said: …[erased]…"
