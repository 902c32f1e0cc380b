from django.contrib import admin

from agent.console.searching import TurnSearch
from agent.models import Artifact, Exposure
from kairo_core.admin import LedgerAdmin


@admin.register(Artifact)
class ArtifactAdmin(TurnSearch):
    list_display = ("created_at", "persona", "turn", "depth", "shown")


@admin.register(Exposure)
class ExposureAdmin(TurnSearch, LedgerAdmin):
    turn_lookup = "call__turn__uid"
    list_display = ("seq", "persona", "at", "artifact", "call", "digest")
