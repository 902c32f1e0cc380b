from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminPasswordWidget

import agent.accounts.admin
import agent.background.admin
import agent.completions.admin
import agent.documents.admin
import agent.imports.admin
import agent.journal.admin
import agent.memories.admin
import agent.microcycle.admin
import agent.selfmodel.admin
import agent.toolservers.admin
import agent.will.admin  # noqa: F401
from agent.models import (
    Call,
    CallResult,
    Connection,
    Delivery,
    HistoryBlock,
    Message,
    PersonaSettings,
    Session,
    StandingMemory,
    Turn,
    Workspace,
)
from agent.outbox import recovery
from kairo_core.admin import LedgerAdmin, PersonaRowAdmin


@admin.register(PersonaSettings)
class PersonaSettingsAdmin(PersonaRowAdmin):
    list_display = ("persona", "connection", "stance_authorship")
    list_select_related = ("persona", "connection")


class ConnectionForm(forms.ModelForm[Connection]):
    key = forms.CharField(
        required=False,
        widget=UnfoldAdminPasswordWidget,
        help_text="Never shown again. Leave it empty to keep it.",
    )

    def clean_key(self) -> str:
        return str(self.cleaned_data["key"] or self.instance.key)


@admin.register(Connection)
class ConnectionAdmin(ModelAdmin):
    list_display = ("name", "model", "window", "tools")
    form = ConnectionForm

    def get_fields(self, request: HttpRequest, obj: Connection | None = None) -> list[str]:
        """One who may only view a row is shown its stored values, so the key is left out for them."""
        fields = list(super().get_fields(request, obj))
        return (
            fields if self.has_change_permission(request, obj) else [name for name in fields if name != "key"]
        )


@admin.register(Workspace)
class WorkspaceAdmin(PersonaRowAdmin):
    list_display = ("name", "persona")
    list_select_related = ("persona",)


@admin.register(Session)
class SessionAdmin(PersonaRowAdmin):
    list_display = ("__str__", "persona", "workspace", "temporary", "updated_at")
    list_select_related = ("persona", "workspace")


@admin.register(StandingMemory)
class StandingMemoryAdmin(PersonaRowAdmin):
    list_display = ("__str__", "persona", "session", "budget")
    list_select_related = ("persona", "session")


@admin.register(Message)
class MessageAdmin(LedgerAdmin):
    list_display = ("seq", "persona", "at", "role", "text", "partial", "model")
    list_filter = ("role", "partial")
    list_select_related = ("persona", "text")


@admin.register(Turn)
class TurnAdmin(PersonaRowAdmin):
    list_display = ("__str__", "persona", "status", "revision", "recall_gate", "created_at")
    list_filter = ("status", "recall_gate")
    list_select_related = ("persona",)


@admin.register(Call)
class CallAdmin(LedgerAdmin):
    list_display = ("seq", "persona", "at", "purpose", "model", "revision", "compiled_tokens")
    list_select_related = ("persona",)


@admin.register(CallResult)
class CallResultAdmin(LedgerAdmin):
    list_display = (
        "seq",
        "persona",
        "outcome",
        "prompt_tokens",
        "cached_tokens",
        "first_token_ms",
        "total_ms",
    )
    list_select_related = ("persona",)


@admin.register(HistoryBlock)
class HistoryBlockAdmin(PersonaRowAdmin):
    list_display = ("__str__", "persona")
    list_select_related = ("persona",)


@admin.register(Delivery)
class DeliveryAdmin(PersonaRowAdmin):
    list_display = ("created_at", "persona", "destination", "status", "attempts", "error")
    list_filter = ("status", "destination")
    list_select_related = ("persona",)
    actions = ("replay",)

    @admin.action(description="Try the undelivered ones again")
    def replay(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        self.message_user(request, f"{recovery.replay(deliveries)} deliveries are being tried again.")
