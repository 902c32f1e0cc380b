import gzip
import hashlib
import json
import shutil
from io import BytesIO

from django.apps import apps
from django.db import connection, transaction

from agent.outbox.draining import drain
from agent.portability.exporting import export_persona
from agent.portability.tables import LEFT_OUT, tables
from archive.indexing import drop_tokens
from archive.transcripts import folder_of
from memory.indexing import drop_words
from tests.model_server import authors, calls, says


def exported(persona):
    export_persona(persona, file := BytesIO())
    return file.getvalue()


def values_in(content):
    return [json.loads(line) for line in gzip.decompress(content).splitlines()]


def tables_in(content):
    """Each table's rows, as dicts."""
    found = {}
    for value in values_in(content)[1:-1]:
        if isinstance(value, dict):
            columns, rows = value["columns"], found.setdefault(value["table"], [])
        else:
            rows.append(dict(zip(columns, value, strict=True)))
    return found


def file_of(found, version=1):
    """What someone who has read the format's page could write, with a right checksum."""
    values = [{"format": "kairo-persona", "version": version}]
    for name, rows in found.items():
        values += [{"table": name, "columns": list(rows[0])}, *(list(row.values()) for row in rows)]
    body = "".join(f"{json.dumps(value)}\n" for value in values).encode()
    return body + json.dumps({"sha256": hashlib.sha256(body).hexdigest()}).encode()


def row_counts():
    return {name: table.model._base_manager.count() for name, table in tables().items()}


def remove(persona):
    """As if the persona had never been in this installation."""
    shutil.rmtree(folder_of(persona), ignore_errors=True)
    with transaction.atomic():
        drop_tokens(persona), drop_words(persona)
        left_out = [apps.get_model(name)._base_manager.filter(persona=persona) for name in LEFT_OUT]
        for rows in (*left_out, *(table.rows(persona) for table in tables().values())):
            rows._raw_delete(connection.alias)


def live(chat):
    """A short life, with a branch, a belief, a tombstone and an awkward message."""
    session = chat.session(workspace="farm")
    chat.say(
        "I keep bees.",
        authors("belief", "hobby", "beekeeping", "I keep bees"),
        says("Sweet."),
        session=session,
    )
    turn = chat.say(
        'Hive "Ω" is\u2028number ZX-48213 🐝', calls("recall", query="bees"), says("Noted."), session=session
    )
    chat.post(f"turns/{turn['id']}/regenerate/")
    note = chat.post("~/memories/", kind="note", text="The smoker hangs in the shed.")
    chat.post(f"memories/{note['id']}/forget/")
    chat.post("~/memories/", kind="value", text="Leave the bees enough honey.")
    while drain():
        pass
    return session
