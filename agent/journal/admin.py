from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agent.journal.models import JournalEntry
from kairo_core.admin import PersonaRowAdmin
from memory.models import Kind


@admin.register(JournalEntry)
class JournalEntryAdmin(PersonaRowAdmin):
    list_display = ("said_at", "persona", "text", "created_by", "forgotten_at")
    list_select_related = ("persona",)
    search_fields = ("text",)
    fields = ("uid", "persona", "text", "said_at", "created_by", "details", "derived_from", "forgotten_at")
    readonly_fields = ("uid",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(kind=Kind.JOURNAL)
