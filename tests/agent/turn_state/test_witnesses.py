import pytest

from agent.turn_state.witnesses import Witness, resolve
from frames.rules.vocabulary import Support

SAID = Witness(
    Support.USER_STATED, "I’m at the  party in\nPorto. 我下周要去东京出差. C++ (v2) rocks", "message:1"
)


@pytest.mark.parametrize(
    ("quote", "support"),
    [
        (None, "self_only"),
        ("  ", "self_only"),
        ("party in Porto", "user_stated"),
        ('"i\'m at the PARTY."', "user_stated"),
        ("东京", "user_stated"),
        ("C++ (v2) rocks", "user_stated"),
        ("party in Lisbon", "unresolved"),
        ("art", "unresolved"),
        ("Port", "unresolved"),
        ("at the", "unresolved"),
        ("...", "unresolved"),
        ("p.rty", "unresolved"),
    ],
)
def test_a_quote_must_be_whole_words_that_were_said(quote, support):
    assert resolve(quote, [SAID]).support == support


def test_the_strongest_witness_counts_and_the_first_among_equals():
    supports = [Support.RECALLED, Support.TOOL_OBSERVED, Support.USER_STATED, Support.USER_STATED]
    witnesses = [Witness(support, "the boiler leaks", str(n)) for n, support in enumerate(supports)]
    assert [resolve("boiler leaks", witnesses[:n]).ref for n in (1, 2, 4)] == ["0", "1", "2"]
