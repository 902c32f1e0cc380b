from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from unfold.decorators import action
from unfold.widgets import UnfoldAdminSelectWidget

from agent.interfaces.admin.memories import DecidingAdmin
from agent.interfaces.console.forms import DecisionForm
from agent.maintenance.doctor.checkups import keep_checkup
from agent.models.doctor import Checkup
from kairo_core.admin import visible_personas
from kairo_core.console.columns import full_name
from kairo_core.models import Persona


class CheckupForm(DecisionForm):
    persona = forms.ModelChoiceField(Persona.objects.none(), widget=UnfoldAdminSelectWidget, empty_label=None)


@admin.register(Checkup)
class CheckupAdmin(DecidingAdmin):
    list_display = ("created_at", "persona", "figure", "count")
    list_select_related = ("persona",)
    fields = readonly_fields = ("persona", "created_at", "figure", "parts", "report")
    actions_list = ("run",)

    @action(description="Run the doctor", permissions=("view",))
    def run(self, request: HttpRequest) -> HttpResponse:
        form: Any = CheckupForm(request.POST or None)
        form.fields["persona"].queryset = visible_personas(request)
        form.fields["persona"].label_from_instance = full_name
        asking = self.ask(request, "Run the doctor", form, keep_checkup)
        return asking or redirect("admin:agent_checkup_changelist")

    @admin.display(description="coherence")
    def figure(self, checkup: Checkup) -> str:
        return f"{checkup.coherence['figure']:.2f}"

    @admin.display(description="its parts")
    def parts(self, checkup: Checkup) -> str:
        return checkup.parts

    @admin.display(description="cases found")
    def count(self, checkup: Checkup) -> int:
        return checkup.count

    @admin.display(description="findings")
    def report(self, checkup: Checkup) -> str:
        return render_to_string("admin/doctor/findings.html", {"checkup": checkup})
