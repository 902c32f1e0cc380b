"""The base classes of the audit console, and the core's own pages."""

from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from kairo_core.models import Erasure, Head, Persona, Text


def visible_personas(request: HttpRequest) -> QuerySet[Persona]:
    """Staff see their own personas; a superuser sees all."""
    user: Any = request.user
    return Persona.objects.all() if user.is_superuser else Persona.objects.filter(owner_id=user.pk)


class PersonaFilter(admin.SimpleListFilter):
    title = "persona"
    parameter_name = "persona"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        personas = visible_personas(request).select_related("owner").order_by("owner__username", "slug")
        return [(str(persona.pk), f"{persona.owner}/{persona.slug}") for persona in personas]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        chosen = self.value() or ""
        return queryset.filter(persona_id=int(chosen)) if chosen.isdecimal() else queryset


class PersonaRowAdmin(ModelAdmin):
    """Shows the rows of the personas that the viewer may see, and changes none.

    A change goes through its named action, which an admin action may call.
    """

    persona_lookup = "persona"
    ordering = ("-pk",)
    show_full_result_count = False
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows: QuerySet[Any] = super().get_queryset(request)
        if getattr(request.user, "is_superuser", False):
            return rows
        return rows.filter(**{f"{self.persona_lookup}__in": visible_personas(request)})

    def get_list_filter(self, request: HttpRequest) -> tuple[Any, ...]:
        by_persona = (PersonaFilter,) if self.persona_lookup == "persona" else ()
        return (*by_persona, *self.list_filter)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return bool(request.user.is_active and getattr(request.user, "is_staff", False))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class LedgerAdmin(PersonaRowAdmin):
    readonly_fields: tuple[str, ...] = ("chain_hash",)

    @admin.display(description="hash")
    def chain_hash(self, row: Any) -> str:
        return bytes(row.hash).hex()


@admin.register(Persona)
class PersonaAdmin(PersonaRowAdmin):
    persona_lookup = "pk"
    list_display = ("name", "slug", "owner", "off_record", "created_at")
    list_filter = ("off_record",)
    list_select_related = ("owner",)
    readonly_fields = ("uid", "created_at")


@admin.register(Head)
class HeadAdmin(LedgerAdmin):
    list_display = ("persona", "revision", "frame", "seq", "chain_hash")
    list_select_related = ("persona",)


@admin.register(Text)
class TextAdmin(PersonaRowAdmin):
    list_display = ("number", "persona", "__str__", "erased")
    list_select_related = ("persona",)


@admin.register(Erasure)
class ErasureAdmin(LedgerAdmin):
    list_display = ("seq", "persona", "at")
    list_select_related = ("persona",)
