from django.contrib import admin

from archive.console import LiteralSearch
from archive.models import Entry, Replacement, Transcript
from kairo_core.admin import LedgerAdmin


@admin.register(Entry)
class EntryAdmin(LiteralSearch, LedgerAdmin):
    list_display = ("at", "persona", "speaker", "text", "atom_type", "source_model")
    list_select_related = ("name", "replacement")
    list_filter = ("partial",)


@admin.register(Replacement)
class ReplacementAdmin(LiteralSearch):
    list_display = ("entry", "persona", "entry__text")


@admin.register(Transcript)
class TranscriptAdmin(LiteralSearch):
    search_by = {"session": "session"}
    list_display = ("session", "persona", "written_seq", "written_bytes")
