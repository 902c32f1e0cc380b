"""What the models cannot declare: pgvector, which their tables need, and the word index."""

from django.contrib.postgres.operations import CreateExtension
from django.db import migrations

SCHEMA = {
    "sqlite": (
        "CREATE VIRTUAL TABLE memory_words USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii)",
        "CREATE VIRTUAL TABLE memory_words_terms USING fts5vocab(memory_words, instance)",
    ),
    "postgresql": (
        "CREATE TABLE memory_words (id bigint PRIMARY KEY, persona_id bigint NOT NULL, tokens integer[] NOT NULL)",
        # Every search reads the whole list of pending entries, so it is kept short (in kB).
        "CREATE INDEX ON memory_words USING gin (tokens) WITH (gin_pending_list_limit = 128)",
    ),
}


def create(apps, editor):
    for statement in SCHEMA[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps, editor):
    editor.execute("DROP TABLE IF EXISTS memory_words_terms")
    editor.execute("DROP TABLE memory_words")


class Migration(migrations.Migration):
    run_before = (("memory", "0001_initial"),)
    operations = (CreateExtension("vector"), migrations.RunPython(create, drop))
