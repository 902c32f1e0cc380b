"""A file with any one value changed is imported whole, or refused with nothing left behind."""

import copy
import json
import os
from io import BytesIO

from django.db import connection, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from agent.maintenance.portability.persona_import import import_persona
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
    with transaction.atomic():
        try:
            import_persona(user, BytesIO(content), "fuzzed")
        except KairoError:
            assert Persona.objects.count() == 1
        else:
            connection.check_constraints()
            for path in ("", "load/", "memories/", "frame/", "doctor/", "suggestions/", "recall/?q=bees"):
                assert api.get(f"/api/v1/personas/fuzzed/{path}").status_code == 200
        transaction.set_rollback(True)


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
