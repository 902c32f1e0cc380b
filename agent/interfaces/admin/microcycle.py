from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agent.models import BackgroundFrame, Clock, Integrator
from kairo_core.admin import PersonaRowAdmin


@admin.register(Clock)
class ClockAdmin(PersonaRowAdmin):
    persona_lookup = ""
    list_display = ("__str__", "ticked_at", "lease_until")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return Clock.objects.order_by("pk")


@admin.register(Integrator)
class IntegratorAdmin(PersonaRowAdmin):
    list_display = ("persona", "stepped_at", "due_at")


@admin.register(BackgroundFrame)
class BackgroundFrameAdmin(PersonaRowAdmin):
    list_display = ("at", "persona", "cause", "revision", "job")
    list_filter = ("cause",)
