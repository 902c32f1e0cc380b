"""Adding and deleting documents."""

from datetime import timedelta
from itertools import zip_longest
from typing import NamedTuple

from django.utils import timezone

from agent.models.documents import NAME_CHARS, Document
from agent.services.documents.readers import extract
from kairo_core.errors import Conflict
from kairo_core.limits import clean
from kairo_core.models import Persona
from memory.pages import add_pages, read_pages, remove_pages

# A document that is still not ready after this long was cut off by a crash.
ADDING_TAKES = timedelta(minutes=15)


class Added(NamedTuple):
    document: Document
    is_new: bool


def add_document(persona: Persona, name: str, data: bytes, encoding: str = "") -> Added:
    """Its words can be searched once this returns. The same file again only becomes the newest document."""
    name = _plain_name(name)
    extracted = extract(name, data, encoding)
    document = known = _same_as(persona, name, extracted.pages)
    if document is None:
        document = Document.objects.create(
            persona=persona,
            name=name,
            format=extracted.format,
            encoding=extracted.encoding,
            size=len(data),
            pages=len(extracted.pages),
            pages_without_text=extracted.pages.count(""),
        )
        _store(document, extracted.pages)
    document.ready, document.created_at = True, timezone.now()
    document.save(update_fields=("ready", "created_at"))
    return Added(document, is_new=known is None)


def delete_document(document: Document) -> None:
    if not document.ready and timezone.now() - document.created_at < ADDING_TAKES:
        raise Conflict("This document is still being added. Delete it once that is done.")
    _remove(document)


def _store(document: Document, pages: list[str]) -> None:
    """A long document takes many short transactions, so that turns go on meanwhile."""
    try:
        add_pages(
            document.persona, {ref: text for ref, text in zip(document.page_refs, pages, strict=True) if text}
        )
    except BaseException:
        _remove(document)
        raise


def _remove(document: Document) -> None:
    remove_pages(document.persona, document.page_refs)
    document.delete()


def _same_as(persona: Persona, name: str, pages: list[str]) -> Document | None:
    """It compares the text, since a stored digest would confirm a guess at what was later erased."""
    for document in Document.objects.filter(persona=persona, name=name, pages=len(pages), ready=True):
        stored = (text for _, text in read_pages(persona, document.page_refs))
        if all(old == new for old, new in zip_longest(stored, filter(None, pages))):
            return document
    return None


def _plain_name(name: str) -> str:
    """One printable line. A long name loses its middle, and keeps its extension."""
    plain = " ".join("".join(c if c.isprintable() else " " for c in clean(name)).split()) or "Untitled"
    return plain if len(plain) <= NAME_CHARS else f"{plain[: NAME_CHARS - 21]}…{plain[-20:]}"
