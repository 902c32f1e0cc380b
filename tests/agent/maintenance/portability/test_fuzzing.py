"""A file with any one value changed is imported whole, or refused with nothing left behind.

Refusing every file would satisfy that, so some changes are known to be harmless, and some to be harmful.
"""

import copy
import json
import os
from io import BytesIO

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from agent.maintenance.portability.persona_import import import_persona
from agent.maintenance.verify.verdict import verdict_on
from kairo_core.errors import KairoError
from kairo_core.models import Persona
from tests.agent.maintenance.portability.moving import file_of, tables_in
from tests.agent.maintenance.portability.test_kernle import FULL
from tests.releases import RELEASES

SAMPLE = (RELEASES[-1] / "small.kairo").read_bytes()
AWKWARD = (
    None, True, -1, 0, 2**31, 2**63, 1e308, "", " ", "\x00\ud800", "x" * 3000, [], [None], [[]], {}, {"": {}},
    "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "00000000-0000-4000-8000-000000000000",
)  # fmt: skip
WORDS = ("Other words.", '东京 "%s" 🐝')

values = st.sampled_from(AWKWARD) | st.text(max_size=8) | st.integers(0, 30)
seeded = settings(
    derandomize=True,
    max_examples=20 * int(os.environ.get("FUZZ_EXAMPLES", "2")),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)


def places_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places_in(value[key], (*path, key))


def changed(whole, place, value):
    inner = whole = copy.deepcopy(whole)
    for key in place[:-1]:
        inner = inner[key]
    inner[place[-1]] = value
    return whole


def imports_or_is_refused(user, api, content):
    """Whether it was imported. What is imported must verify, and be readable."""
    with transaction.atomic():
        try:
            persona = import_persona(user, BytesIO(content), "fuzzed").persona
        except KairoError:
            persona = None
            assert Persona.objects.count() == 1
        else:
            assert verdict_on(persona).faults == []
            connection.check_constraints()
            for path in ("", "load/", "memories/", "frame/", "doctor/", "suggestions/", "recall/?q=bees"):
                assert api.get(f"/api/v1/personas/fuzzed/{path}").status_code == 200
        transaction.set_rollback(True)
    return persona is not None


@pytest.mark.parametrize(
    "place",
    [("raw_entries", 0, "blob"), ("beliefs", 1, "statement"), ("goals", 0, "title"), ("boot_config", "port")],
)
@pytest.mark.parametrize("words", WORDS)
def test_other_words_in_kernles_export_are_accepted_and_verify(user, api, place, words):
    assert imports_or_is_refused(user, api, json.dumps(changed(FULL, place, words)).encode())


@pytest.mark.parametrize(
    "place",
    [
        ("kairo_core.persona", 0, "name"),
        ("agent.personasettings", 0, "about_me"),
        ("agent.session", 0, "title"),
        ("memory.memory", 0, "text"),
    ],
)
@pytest.mark.parametrize("words", WORDS)
def test_other_words_outside_the_ledger_are_accepted_and_verify(user, api, place, words):
    assert imports_or_is_refused(user, api, file_of(changed(tables_in(SAMPLE), place, words)))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (("kairo_core.text", 0, "body"), "I keep wasps."),
        (("kairo_core.head", 0, "seq"), 1),
        (("agent.message", 0, "role"), "assistant"),
        (("frames.delta", 0, "revision"), 2),
        (("agent.turn", 0, "question"), 2**31),
        (("agent.session", 0, "title"), None),
    ],
)
def test_a_forged_ledger_or_a_row_that_does_not_fit_is_refused(user, api, place, value):
    assert imports_or_is_refused(user, api, file_of(changed(tables_in(SAMPLE), place, value))) is False


@pytest.mark.parametrize("whole", [SAMPLE, json.dumps(FULL).encode()], ids=["kairo", "kernle"])
def test_a_file_is_accepted_whole_and_refused_cut_short(user, api, whole):
    assert imports_or_is_refused(user, api, whole)
    assert imports_or_is_refused(user, api, whole[: len(whole) // 2]) is False


@seeded
@given(st.sampled_from(list(places_in(FULL))), values)
def test_any_value_in_kernles_export(user, api, place, value):
    imports_or_is_refused(user, api, json.dumps(changed(FULL, place, value)).encode())


@seeded
@given(st.sampled_from([place for place in places_in(tables_in(SAMPLE)) if len(place) > 2]), values)
def test_any_value_in_a_personas_file_with_a_right_checksum(user, api, place, value):
    imports_or_is_refused(user, api, file_of(changed(tables_in(SAMPLE), place, value)))


@seeded
@given(st.sampled_from([SAMPLE, json.dumps(FULL).encode()]), st.randoms(), st.binary(max_size=4))
def test_damaged_bytes_in_either(user, api, whole, random, damage):
    start = random.randrange(len(whole))
    end = random.choice([start + 1, len(whole)])
    imports_or_is_refused(user, api, whole[:start] + damage + whole[end:])
