from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agent.models.journal import JournalEntry
from memory.admin import WordSearch
from memory.models import Kind


@admin.register(JournalEntry)
class JournalEntryAdmin(WordSearch):
    recency = "said_at"
    list_display = ("said_at", "persona", "text", "created_by", "forgotten_at")
    fields = ("uid", "persona", "text", "said_at", "created_by", "details", "derived_from", "forgotten_at")
    readonly_fields = ("uid",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(kind=Kind.JOURNAL)
