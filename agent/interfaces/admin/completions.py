from django.contrib import admin

from agent.models import Completion
from kairo_core.admin import PersonaRowAdmin


@admin.register(Completion)
class CompletionAdmin(PersonaRowAdmin):
    list_display = ("turn", "persona", "characters", "earlier")
    list_select_related = ("persona", "turn")
