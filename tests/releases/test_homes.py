"""Today's Kairo, as a process, on what each release stored."""

import json
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest
from django.apps import apps

from archive.models import Transcript
from kairo_core.db.sealed import SealedPairs, SealedText
from tests.kairo_site.installation import Browser, Installation
from tests.model_server import says
from tests.releases import RELEASES
from tests.waiting import wait_for

# An upgrade encrypts these. tests/kairo_site/test_secrets.py reads them back.
SEALED = (SealedText, SealedPairs)

pytestmark = [
    pytest.mark.embedded_only,
    pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name),
]


@pytest.fixture
def kairo(tmp_path, model_server):
    with closing(Installation(tmp_path, {"KAIRO_MODEL_URL": model_server.url})) as installation:
        yield installation
    model_server.reset()


def unpack(release, home):
    with ZipFile(release / "home.zip") as packed:
        packed.extractall(home, set(packed.namelist()) - {"manifest.json"})
    return json.loads((release / "known.json").read_text())


def transcripts_in(home):
    return {path.relative_to(home): path.read_bytes() for path in home.glob("archive/*/*.jsonl")}


def columns_of(database, table):
    return {name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")}


def test_a_home_upgrades_in_place_and_carries_on(release, kairo, model_server):
    known = unpack(release, kairo.home)
    kairo.serve()

    def api(route, **body):
        headers = {"Authorization": f"Bearer {known['token']}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        with Browser().open(f"{kairo.url.rstrip('/')}/api/v1/{route}", data, **headers) as response:
            assert response.status < 300, (route, response.read(), kairo.log.read_text())
            return json.load(response)

    for route, rows in known["readings"].items():
        assert [{field: row[field] for field in rows[0]} for row in api(route)["results"]] == rows, route

    model_server.script_for("Which hive was it?", says("The one with the number."))
    turn = api(f"sessions/{known['session']}/turns/", text="Which hive was it?")
    assert (turn["status"], turn["answer"]) == ("accepted", "The one with the number.")
    request = model_server.requests[-1]
    assert request["model"] == "from-the-file"
    assert all(words in json.dumps(request["messages"]) for words in ("ZX-48213", "beekeeping"))
    wait_for(lambda: api("personas/kairo/archive/?q=Which+hive")["results"])

    for slug, head in known["heads"].items():
        assert api(f"personas/{slug}/verify/?against={head}")["faults"] == []


def test_a_backup_restores_with_every_row_and_file(release, kairo, tmp_path):
    unpack(release, old := tmp_path / "old")

    kairo.run("restore", release / "home.zip")

    assert transcripts_in(kairo.home) == transcripts_in(old) != {}
    for name in (".env", "secret_key"):
        assert (kairo.home / name).read_bytes() == (old / name).read_bytes()
    with (
        closing(sqlite3.connect(old / "kairo.sqlite3")) as then,
        closing(sqlite3.connect(kairo.home / "kairo.sqlite3")) as now,
    ):
        # A restore writes the transcripts afresh, and so the rows that describe the files.
        for model in set(apps.get_models(include_auto_created=True)) - {Transcript}:
            table, columns = model._meta.db_table, {field.column for field in model._meta.concrete_fields}
            assert columns_of(now, table) >= columns, "A released migration was edited. Add a new one."
            columns -= {field.column for field in model._meta.concrete_fields if isinstance(field, SEALED)}
            if shared := ", ".join(f'"{name}"' for name in columns & columns_of(then, table)):
                query = f"SELECT {shared} FROM {table}"
                assert set(then.execute(query)) <= set(now.execute(query)), table
