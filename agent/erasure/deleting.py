"""Deleting a persona or a user. No chain is left to hold a receipt."""

from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import models, transaction
from django.db.models.functions import Cast

from agent.erasure.actions import clean_files
from agent.erasure.coverage import owned_models
from agent.erasure.fence import fenced
from agent.models import Import, Session
from agent.sessions import off_record
from archive import erasing as archive
from kairo_core.errors import Conflict
from kairo_core.models import Head, Persona
from memory.indexing import next_version


def delete_persona(persona: Persona) -> None:
    _delete(persona)
    clean_files()


def delete_user(user: User) -> None:
    if user.is_superuser and not User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk):
        raise Conflict(f"{user} is the only owner of this installation. Make another superuser first.")
    for persona in Persona.objects.filter(owner=user):
        _delete(persona)
    with transaction.atomic():
        _log_entries(User.objects.filter(pk=user.pk)).delete()
        user.delete()
    clean_files()


def _delete(persona: Persona) -> None:
    """The files go first as well as last: a crash in between leaves a persona that `verify --repair` mends."""
    with fenced(persona):
        for session in Session.everything.filter(
            models.Q(temporary=True) | models.Q(persona__off_record=True), persona=persona
        ):
            off_record.release(session)
        for upload in Import.objects.filter(persona=persona, uploaded=True):
            upload.upload_path.unlink(missing_ok=True)
        archive.remove_files(persona)
        _delete_rows(persona)
        archive.remove_files(persona)


@transaction.atomic
def _delete_rows(persona: Persona) -> None:
    Head.objects.select_for_update().get(pk=persona.pk)
    next_version(persona.pk)
    stored = Persona.objects.filter(pk=persona.pk)
    _log_entries(stored).delete()
    for model in _children_first():
        rows = model._base_manager.filter(persona=persona)
        _log_entries(rows).delete()
        # Django's own cascade would load every row first. The database checks the keys at the commit.
        rows._raw_delete(rows.db)
    stored.delete()


def _children_first() -> list[type[models.Model]]:
    """SQLite looks for a deleted row's children, and not every such key has an index."""
    owned = owned_models()
    order: list[type[models.Model]] = []

    def visit(model: type[models.Model], seen: set[type[models.Model]]) -> None:
        seen.add(model)
        for child in owned:
            if child not in seen and any(field.related_model is model for field in child._meta.fields):
                visit(child, seen)
        order.append(model)

    visit(Persona, set())
    return order[:-1]


def _log_entries(rows: models.QuerySet[Any]) -> models.QuerySet[LogEntry]:
    entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(rows.model))
    return entries.filter(object_id__in=rows.values(logged_as=Cast("pk", models.TextField())))
