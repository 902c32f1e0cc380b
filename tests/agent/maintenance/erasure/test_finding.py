import json
import random
import time

import pytest

from agent.prompts.markers import defused, excerpt, item
from kairo_core.erasure.columns import scrubbed
from kairo_core.erasure.literal import Literal
from kairo_core.erasure.places import overlap, places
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
        ("ha ha", "aha ha ha ha!", "aha [erased]!"),
        ("annual fee", "It needs plannu…", "It needs plannu…"),
    ],
)
def test_pieces_go_only_where_a_copy_was_cut(text, body, left):
    assert Literal(text).from_copy(body) == left


@pytest.mark.parametrize(
    ("text", "body", "left"),
    [
        ("Ann", "Ann's planning, Anna, Anñ and my_ann", "[erased]'s planning, Anna, Anñ and my_[erased]"),
        ("Ann", r"first\nAnn, I ❤️Ann", r"first\n[erased], I ❤️[erased]"),
        ("Ann", "我和Ann去了", "我和[erased]去了"),
        ("Ян", "Ян и Яна", "[erased] и Яна"),
        ("राम", "राम और रामायण", "[erased] और रामायण"),
        ("민수", "민수가 왔다", "[erased]가 왔다"),
        ("สมชาย", "ผมชื่อสมชายครับ", "ผมชื่อ[erased]ครับ"),
        ("محمد", "أنا ومحمد", "أنا و[erased]"),
        ("4821", "pin4821, ZX-4821-Q7, 148210", "pin[erased], ZX-[erased]-Q7, 148210"),
        ("plum9931x", "KEYplum9931xy", "KEY[erased]y"),
        ("ZX-482135", "ZX-482135, not ZX-4821357", "[erased], not ZX-4821357"),
    ],
)
def test_only_whole_words_go(text, body, left):
    assert Literal(text).from_copy(body) == left


def test_longer_words_lose_the_text_when_that_is_asked_for():
    assert Literal("Ann", inside_words=True).from_copy("planning") == "pl[erased]ing"
    assert Literal("abab", inside_words=True).from_copy("ababab!") == "[erased]!"


@pytest.mark.parametrize(
    ("text", "body", "left"),
    [
        ("Zebra-Quartz-9917!", "It is Zebra-Quartz-9917.", "It is [erased]."),
        ("Zebra-Quartz-9917", "wifi_zebra_quartz_9917", "wifi_[erased]"),
        ("Zebra-Quartz-9917", "ZebraQuartz9917, or Zebra, Quartz, 9917", "[erased], or [erased]"),
        ("Zebra-Quartz-9917", "Uses Zebra-Quartz-991 at home", "Uses [erased] at home"),
        ("Zebra-Quartz-9917", "Uses ebra quartz 9917 at home", "Uses [erased] at home"),
        ("swordfish", "It is swordfis", "It is [erased]"),
        ("4821!", "The pin is 4821.", "The pin is [erased]."),
        ("Ana is allergic to peanuts", "Allergic to peanuts.", "[erased]."),
        ("Ana is allergic to peanuts", "Tina is allergic to peanuts.", None),
        ("Zebra-Quartz-9917", "Zebra-Quartz-9918 and a zebra of quartz", None),
        ("Zebra-Quartz-9917-AB", "Zebra-Quartz-9917-CD", None),
        ("password1", "Change the password.", None),
        ("notable", "I am not able", None),
        ("12.50", "At 12:50", None),
        ("B+ blood", "B- blood", None),
    ],
)
def test_a_near_copy_goes_and_another_text_stays(text, body, left):
    assert Literal(text).from_copy(body) == (left or body)


def test_the_linear_searches_agree_with_the_plain_ones():
    chance = random.Random(14)
    for _ in range(3000):
        wanted, text = ("".join(chance.choices("aab", k=chance.randint(1, most))) for most in (6, 30))
        assert list(places(wanted, text)) == [n for n in range(len(text)) if text.startswith(wanted, n)]
        assert overlap(text, wanted) == max(n for n in range(len(wanted) + 1) if text.endswith(wanted[:n]))


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0301\u0301", "\u0301\uff9e"])
def test_stacked_accents_take_linear_time(marks):
    def seconds(pairs):
        stack, began = marks * pairs, time.process_time()
        for text in ("plum9931", stack[:pairs], f"{stack[:pairs]}x"):
            Literal(text).from_copy(f"a{stack} plum9931 …{stack[:40]}")
        Quotes([f"a{stack}"]).from_copy(f"b{stack}")
        return time.process_time() - began

    assert seconds(60_000) < 30 * seconds(6_000)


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
