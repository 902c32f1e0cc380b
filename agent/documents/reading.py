"""Finds documents, their pages, and the passages that bear on a query."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from uuid import UUID

from agent.documents.models import Document
from kairo_core.errors import Refused
from kairo_core.models import Persona
from memory.pages import pages_under, read_pages
from memory.recall import Shelf, rank

_PAGE_REF = re.compile(r"document:([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})#([0-9]{1,9})")


@dataclass(frozen=True, slots=True)
class Extract:
    """A page, or a part of one. A bare citation has no text."""

    document: Document
    page: int
    text: str = ""
    relevant: bool = True

    @property
    def ref(self) -> str:
        return self.document.page_ref(self.page)

    @property
    def label(self) -> str:
        return f"{self.document.name}, page {self.page}"


def documents_of(persona: Persona) -> list[Document]:
    """Those that can be read, newest first."""
    return list(Document.objects.filter(persona=persona, ready=True).order_by("-created_at"))


def citations(persona: Persona, refs: Iterable[str]) -> list[Extract]:
    """The pages that references name, each once. Other references, and deleted documents, are left out."""
    wanted = [
        (UUID(found[1]), int(found[2])) for ref in dict.fromkeys(refs) if (found := _PAGE_REF.fullmatch(ref))
    ]
    known = Document.objects.filter(persona=persona, ready=True, uid__in={uid for uid, _ in wanted})
    by_uid = {document.uid: document for document in known}
    return [Extract(by_uid[uid], page) for uid, page in wanted if uid in by_uid]


def read_page(document: Document, number: int) -> Extract:
    if not 1 <= number <= document.pages:
        raise Refused(f"There is no page {number}. The last is {document.pages}.")
    return next(iter(pages_of(document, [number])), Extract(document, number))


def pages_of(document: Document, numbers: Iterable[int]) -> list[Extract]:
    """Those of the pages that have text."""
    by_ref = {document.page_ref(number): number for number in numbers}
    return [Extract(document, by_ref[ref], text) for ref, text in read_pages(document.persona, by_ref)]


def search(persona: Persona, query: str, limit: int, within: Sequence[Document] = ()) -> list[Extract]:
    """The best passage of each of the best pages."""
    only = reduce(or_, (pages_under(persona, document.ref) for document in within)) if within else None
    hits = {
        hit.origin: hit for hit in rank(persona, query, limit=limit, shelf=Shelf.DOCUMENTS, only=only).hits
    }
    return [
        Extract(cited.document, cited.page, hits[cited.ref].text, hits[cited.ref].relevant)
        for cited in citations(persona, hits)
    ]
