from django.contrib import admin

from agent.models import Artifact, Exposure
from kairo_core.admin import LedgerAdmin, PersonaRowAdmin


@admin.register(Artifact)
class ArtifactAdmin(PersonaRowAdmin):
    list_display = ("turn", "persona", "depth", "created_at")
    list_select_related = ("persona", "turn")


@admin.register(Exposure)
class ExposureAdmin(LedgerAdmin):
    list_display = ("seq", "persona", "at", "artifact", "call", "digest")
    list_select_related = ("persona", "artifact", "call")
