from django.contrib import admin

from agent.interfaces.admin.erasure import undo_imports
from agent.models.imports import COUNTS, Import, Offer
from kairo_core.admin import PersonaRowAdmin


@admin.register(Import)
class ImportAdmin(PersonaRowAdmin):
    list_display = ("name", "persona", "status", *COUNTS, "created_at")
    list_filter = ("status",)
    actions = (undo_imports,)
    list_select_related = ("persona",)


@admin.register(Offer)
class OfferAdmin(PersonaRowAdmin):
    list_display = ("text", "persona", "kind", "status", "said_at")
    list_filter = ("kind", "status")
    list_select_related = ("persona", "text")
