from django.contrib import admin

from archive.console import LiteralSearch
from archive.models import Entry, Replacement, Transcript
from kairo_core.admin import LedgerAdmin, PersonaRowAdmin


@admin.register(Entry)
class EntryAdmin(LiteralSearch, LedgerAdmin):
    list_display = ("at", "persona", "speaker", "text", "atom_type", "source_model")
    list_select_related = ("persona", "text", "name", "replacement")


@admin.register(Replacement)
class ReplacementAdmin(PersonaRowAdmin):
    list_display = ("entry", "persona")
    list_select_related = ("persona", "entry")


@admin.register(Transcript)
class TranscriptAdmin(PersonaRowAdmin):
    list_display = ("session", "persona", "written_seq", "written_bytes")
    list_select_related = ("persona",)
