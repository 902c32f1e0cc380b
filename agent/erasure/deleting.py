"""Deleting a persona or a user. No chain is left to hold a receipt."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import IntegrityError, models, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from agent.erasure.actions import clean_files
from agent.erasure.fence import fenced
from agent.models import Delivery, Import, Session
from agent.ownership import links_ahead, owned_models
from agent.sessions import off_record
from agent.transit import TakenOver, hiding, in_transit
from archive import erasing as archive
from archive import indexing as archive_indexing
from archive.models import Entry
from kairo_core.batches import batched
from kairo_core.errors import Conflict
from kairo_core.models import Head, Persona
from memory import indexing as memory_indexing
from memory.models import Memory, Passage


def delete_persona(persona: Persona) -> None:
    _withdraw(persona)
    discard(persona.pk)
    clean_files()


def delete_user(user: User) -> None:
    if user.is_superuser and not User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk):
        raise Conflict(f"{user} is the only owner of this installation. Make another superuser first.")
    for persona in Persona.everything.filter(owner=user):
        if not persona.transit_until:
            _withdraw(persona)
        discard(persona.pk)
    with transaction.atomic():
        _log_entries(User.objects.filter(pk=user.pk)).delete()
        user.delete()
    clean_files()


def stranded() -> QuerySet[Persona]:
    """What an interrupted import or deletion has left."""
    return Persona.everything.filter(transit_until__lte=timezone.now())


def discard_stranded() -> bool:
    """Says whether there was one."""
    if persona := stranded().first():
        with suppress(TakenOver):
            discard(persona.pk)
            clean_files()
    return persona is not None


def discard(key: int) -> None:
    """Deletes a persona that is in transit, and takes it over from whoever was working on it."""
    try:
        _discard(key)
    except IntegrityError:
        # A worker that had already begun added a row to a table that was done.
        _discard(key)


def _withdraw(persona: Persona) -> None:
    """After this the persona is out of sight, and goes even if the process dies."""
    with fenced(persona):
        unrecorded = Q(temporary=True) | Q(persona__off_record=True)
        for session in Session.everything.filter(unrecorded, persona=persona):
            off_record.release(session)
        with transaction.atomic():
            Head.objects.filter(pk=persona.pk).delete()
            Persona.objects.filter(pk=persona.pk).update(**hiding(persona.uid))
            Delivery.objects.filter(persona=persona).exclude(status=Delivery.Status.DELIVERED).delete()


def _discard(key: int) -> None:
    if persona := Persona.everything.filter(pk=key, transit_until__isnull=False).first():
        for upload in Import.objects.filter(persona=persona, uploaded=True):
            upload.upload_path.unlink(missing_ok=True)
        archive.remove_files(persona)
        in_transit(persona, _deleting(persona))
        # A delivery may have been writing one.
        archive.remove_files(persona)


def _deleting(persona: Persona) -> Iterator[None]:
    for model in reversed(owned_models()):
        rows = model._base_manager.filter(persona=persona)
        yield from _unlinking(model, persona)
        _log_entries(rows).delete()
        # A passage goes with its memory, whose words the index needs to find it.
        if model is not Passage:
            for keys in batched(_keys(rows)):
                _delete_rows(persona, model, keys)
                yield
    memory_indexing.next_version(persona.pk)  # Waits for any worker that is storing memories.
    _log_entries(stored := Persona.everything.filter(pk=persona.pk)).delete()
    stored.delete()


def _unlinking(model: type[models.Model], persona: Persona) -> Iterator[None]:
    """Clears the keys to this table's rows that would otherwise outlast them. The newest rows go first."""
    for holder in owned_models():
        for link in (link for link in links_ahead(holder) if link.related_model is model):
            ahead = {f"{link.name}__gt": F("pk") if holder is model else 0}
            for keys in batched(_keys(holder._base_manager.filter(persona=persona, **ahead))):
                holder._base_manager.filter(pk__in=keys).update(**{link.name: None})
                yield


def _keys(rows: QuerySet[Any]) -> list[int]:
    return sorted(rows.values_list("pk", flat=True), reverse=True)


def _delete_rows(persona: Persona, model: type[models.Model], keys: list[int]) -> None:
    if model is Entry:
        archive_indexing.unindex(persona, keys)
    elif model is Memory:
        version = memory_indexing.next_version(persona.pk)
        memory_indexing.unindex(persona.pk, Memory.objects.filter(pk__in=keys), version)
    rows = model._base_manager.filter(pk__in=keys)
    # Django's own cascade would load every row first. The database checks the keys at the commit.
    rows._raw_delete(rows.db)


def _log_entries(rows: QuerySet[Any]) -> QuerySet[LogEntry]:
    entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(rows.model))
    return entries.filter(object_id__in=rows.values(logged_as=Cast("pk", models.TextField())))
