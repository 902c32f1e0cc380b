"""Writes the fixtures of the version in pyproject.toml: `bin/test tests/releases/write.py`."""

import json
import tempfile
import tomllib
from pathlib import Path
from zipfile import ZipFile

from django.conf import global_settings
from django.core.management import call_command

from agent.models import Connection, ToolServer
from agent.services.accounts.tokens import issue_token
from agent.services.microcycle.ticks import tick
from kairo_site.backups.backup import write_backup
from kairo_site.celery import app
from kairo_site.scheduler import Scheduler
from memory.embedding import embed_pending
from tests.agent.interfaces.api.world import World
from tests.agent.interfaces.console.history import settle
from tests.agent.maintenance.portability.moving import exported, live
from tests.kairo_site.installation import ROOT
from tests.releases import FOLDER
from tests.releases.surface import as_text, surface

SETTINGS = "KAIRO_MODEL=from-the-file\nKAIRO_CONTEXT_TOKENS=16384\nKAIRO_REFLECTION=off\n"
# For each list, the fields that neither time nor background work changes.
READINGS = {
    "personas/": ("slug", "name", "off_record"),
    "sessions/": ("id", "title"),
    "personas/demo/archive/": ("ts", "session_id", "speaker", "text"),
    "personas/demo/archive/?q=WBK-20417": ("text",),
    "personas/demo/memories/?kind=belief": ("id", "text"),
    "personas/demo/documents/": ("id", "name"),
    "personas/kairo/memories/?forgotten=true": ("id", "text"),
    "personas/kairo/recall/?q=honey&limit=1": ("id", "text"),
}


def test_write_this_release(idle_chat, settings, tmp_path):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    folder, chat, home = FOLDER / version, idle_chat, settings.KAIRO_HOME
    assert not folder.exists(), f"{version} is kept already. Give the new release its version first."
    assert not settings.KAIRO_CLUSTER, "Unset DATABASE_URL and REDIS_URL: the fixture is a SQLite home."

    session = fill(chat, settings)
    known = {
        "token": issue_token(chat.user),
        "session": session,
        "heads": {
            persona.slug: chat.get(f"personas/{persona.slug}/verify/")["head"]
            for persona in chat.user.personas.all()
        },
        "readings": {route: read(chat, route, fields) for route, fields in READINGS.items()},
    }
    (home / ".env").write_text(SETTINGS)
    # With the transcripts, a backup is also the whole home: unpacked, it is what an upgrade in place meets.
    write_backup(packed := tmp_path / "home.zip", extra=sorted(settings.KAIRO_ARCHIVE_DIR.rglob("*")))
    refuse_local_paths(packed)
    files = {
        "home.zip": packed.read_bytes(),
        "known.json": json.dumps(known, indent=1).encode(),
        "small.kairo": exported(chat.persona),
        "demo.kairo": exported(chat.user.personas.get(slug="demo")),
        "surface.json": as_text(surface()).encode(),
    }
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)


def fill(chat, settings):
    """Gives a session to carry on in."""
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    chat.user.set_password("a sample password")
    chat.user.save()
    chat.patch("me/", time_zone="Europe/Lisbon")
    session = live(chat)
    call_command("demo", user=chat.user.username)
    have_the_rest(World(chat).chat)
    chat.another_persona("unkept", off_record=True).say("These words are not kept.")
    chat.another_user().say("I am somebody else.")
    settle()
    tick()
    Scheduler(app)
    for model in (Connection, ToolServer):
        model.objects.update(url="http://nowhere.invalid/")
    settings.KAIRO_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
    embed_pending(chat.persona)
    settings.KAIRO_EMBEDDER = ""
    return session


def have_the_rest(chat):
    """A grant, a chat through the OpenAI endpoint, and a session long enough for blocks of history."""
    note = chat.post("~/memories/", kind="note", text="The shed is open to guests.")
    chat.post(f"memories/{note['id']}/share/", access_grants=["guest"])
    request = {"model": chat.slug, "messages": [{"role": "user", "content": "My kayak is orange."}]}
    assert chat.api.post("/v1/chat/completions", request, format="json").status_code == 200
    session = chat.session()
    for number in range(10):
        chat.say(f"Row {number} is sown.", session=session)


def read(chat, route, fields):
    rows = chat.api.get(chat.url(route)).json()["results"]
    assert rows, route
    return [{field: row[field] for field in fields} for row in rows]


def refuse_local_paths(packed):
    with ZipFile(packed) as files:
        content = b"".join(map(files.read, files.namelist()))
    for path in (ROOT, Path.home(), tempfile.gettempdir()):
        assert f"{path}/".encode() not in content, path
