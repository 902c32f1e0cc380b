"""What the models cannot declare: pgvector, which their tables need, and the word index."""

from django.contrib.postgres.operations import CreateExtension
from django.db import migrations

from kairo_core.index import TextIndex


class Migration(migrations.Migration):
    run_before = (("memory", "0001_initial"),)
    operations = (CreateExtension("vector"), TextIndex("memory_words").create())
