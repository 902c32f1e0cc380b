"""What the models cannot declare: the text index."""

from django.db import migrations

SCHEMA = {
    "sqlite": (
        "CREATE VIRTUAL TABLE archive_tokens USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii)",
        "CREATE VIRTUAL TABLE archive_tokens_terms USING fts5vocab(archive_tokens, instance)",
    ),
    "postgresql": (
        "CREATE TABLE archive_tokens (id bigint PRIMARY KEY, persona_id bigint NOT NULL, tokens integer[] NOT NULL)",
        # Every search reads the whole list of pending entries, so it is kept short (in kB).
        "CREATE INDEX ON archive_tokens USING gin (tokens) WITH (gin_pending_list_limit = 128)",
    ),
}


def create(apps, editor):
    for statement in SCHEMA[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps, editor):
    editor.execute("DROP TABLE IF EXISTS archive_tokens_terms")
    editor.execute("DROP TABLE archive_tokens")


class Migration(migrations.Migration):
    run_before = (("archive", "0001_initial"),)
    operations = (migrations.RunPython(create, drop),)
