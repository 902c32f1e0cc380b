"""Tells apart three things that 0.1.0 stored alike, as a superseded copy of a field."""

from django.db import migrations
from django.db.models import Q


def upgrade(apps, personas):
    versions = apps.get_model("frames", "FieldVersion").objects
    memories = apps.get_model("memory", "Memory").objects
    for persona in personas:
        ended = versions.filter(persona=persona)
        copies = memories.filter(persona=persona, source_type="frame", superseded_at__isnull=False)
        # A field that was undone was never overtaken by anything.
        for origin in _origins(ended.filter(ended_by__reason="undone")):
            copies.filter(origin=origin).update(replaced=True, superseded_at=None, superseded_by=None)
        # A request to remember replaced any other that had the same longest words. It is recalled again.
        by_a_pattern = Q(ended_by__detail__contains='"explicit request"') | Q(
            ended_by__detail__contains='"label"'
        )
        for origin in _origins(ended.filter(by_a_pattern).exclude(delta__key__body="what to call the user")):
            copies.filter(origin=origin).update(superseded_at=None, superseded_by=None, slot="")


def _origins(versions):
    return [f"field:{revision}" for revision in versions.values_list("delta__revision", flat=True)]


def upgrade_all(apps, editor):
    upgrade(apps, list(apps.get_model("kairo_core", "Head").objects.values_list("pk", flat=True)))


class Migration(migrations.Migration):
    dependencies = (("agent", "0001_initial"), ("frames", "0001_initial"), ("memory", "0002_steps"))
    operations = (migrations.RunPython(upgrade_all, migrations.RunPython.noop),)
