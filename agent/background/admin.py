from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agent.background.allowance import with_totals
from agent.background.queue import cancel_jobs, retry_jobs
from agent.models import Job
from kairo_core.admin import PersonaRowAdmin


@admin.register(Job)
class JobAdmin(PersonaRowAdmin):
    list_display = ("created_at", "persona", "kind", "key", "status", "spent", "outcome", "error")
    list_filter = ("status", "kind")
    list_select_related = ("persona",)
    readonly_fields = ("spent",)
    actions = ("retry", "cancel")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return with_totals(super().get_queryset(request))

    @admin.display(description="calls, tokens in and out")
    def spent(self, job: Any) -> str:
        return f"{job.call_count:,} / {job.prompt_tokens:,} / {job.completion_tokens:,}"

    @admin.action(description="Try again now")
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self.message_user(request, f"Jobs queued again: {retry_jobs(jobs)}.")

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self.message_user(request, f"Jobs cancelled: {cancel_jobs(jobs)}.")
