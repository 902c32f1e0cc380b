from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from kairo_core.admin import PersonaRowAdmin, visible_personas
from memory.indexing import with_words
from memory.models import Change, Epoch, FrameRecord, Memory, Passage, Reader, Stack, Suggestion, Trust


@admin.register(Memory)
class MemoryAdmin(PersonaRowAdmin):
    list_display = ("__str__", "persona", "speaker", "said_at", "protected", "forgotten_at", "superseded_at")
    list_filter = ("kind", "protected", "replaced", ("forgotten_at", admin.EmptyFieldListFilter))
    list_select_related = ("persona",)
    readonly_fields = ("uid",)
    search_fields = ("text",)
    search_help_text = "Finds memories that have all of these words in one passage."

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Memory], search_term: str
    ) -> tuple[QuerySet[Memory], bool]:
        if not search_term:
            return queryset, False
        matching = Q(pk__in=())
        for persona_id in visible_personas(request).values_list("pk", flat=True):
            matching |= with_words(persona_id, search_term)
        return queryset.filter(matching), False


@admin.register(Epoch)
class EpochAdmin(PersonaRowAdmin):
    list_display = ("name", "persona", "number", "started_at", "ended_at")
    list_select_related = ("persona",)
    readonly_fields = ("uid",)


@admin.register(Passage)
class PassageAdmin(PersonaRowAdmin):
    list_display = ("__str__", "persona", "memory_id", "embedder")
    list_select_related = ("persona",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("vector")


@admin.register(Stack)
class StackAdmin(PersonaRowAdmin):
    list_display = ("persona", "version", "pruned")
    list_select_related = ("persona",)


@admin.register(Change)
class ChangeAdmin(PersonaRowAdmin):
    list_display = ("at", "persona", "action", "by", "memory")
    list_filter = ("action", "by")
    list_select_related = ("persona", "memory")


@admin.register(Suggestion)
class SuggestionAdmin(PersonaRowAdmin):
    list_display = ("__str__", "persona", "status", "source_entity", "advice", "created_at")
    list_filter = ("status", "action")
    list_select_related = ("persona",)


@admin.register(Trust)
class TrustAdmin(PersonaRowAdmin):
    list_display = ("source", "domain", "persona", "score", "assessed_at", "assessed_by")
    list_select_related = ("persona",)


@admin.register(Reader)
class ReaderAdmin(PersonaRowAdmin):
    list_display = ("entity", "persona", "memory")
    list_select_related = ("persona", "memory")


@admin.register(FrameRecord)
class FrameRecordAdmin(PersonaRowAdmin):
    list_display = ("revision", "persona", "committed_at")
    list_select_related = ("persona",)
