from django.contrib import admin

from frames.models import Candidate, Delta, Event, FieldVersion, Frame
from kairo_core.admin import LedgerAdmin, PersonaRowAdmin


@admin.register(Candidate)
class CandidateAdmin(PersonaRowAdmin):
    list_display = ("uid", "persona", "status", "base_revision", "created_at")
    list_filter = ("status",)
    list_select_related = ("persona",)


@admin.register(Event)
class EventAdmin(LedgerAdmin):
    list_display = ("seq", "persona", "at", "kind", "text")
    list_filter = ("kind",)
    list_select_related = ("persona", "text")


@admin.register(Delta)
class DeltaAdmin(LedgerAdmin):
    list_display = ("seq", "persona", "decision", "reason", "dimension", "key", "value", "source", "revision")
    list_filter = ("decision", "dimension", "source")
    list_select_related = ("persona", "key", "value")


@admin.register(Frame)
class FrameAdmin(PersonaRowAdmin):
    list_display = ("revision", "persona", "previous", "created_at", "digest")
    list_select_related = ("persona",)


@admin.register(FieldVersion)
class FieldVersionAdmin(PersonaRowAdmin):
    list_display = ("delta__key", "persona", "delta__dimension", "delta__value", "since", "until")
    list_select_related = ("persona", "delta__key", "delta__value")
