from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from agent.interfaces.admin.memories import DecidingAdmin
from agent.models.documents import Document
from agent.services.documents.actions import delete_document
from kairo_core.errors import Conflict


@admin.register(Document)
class DocumentAdmin(DecidingAdmin):
    list_display = ("name", "persona", "format", "pages", "pages_without_text", "ready", "created_at")
    list_filter = ("format", "ready", "interrupted")
    actions = ("delete_with_text",)

    @admin.action(description="Delete, with their text", permissions=["view"])
    def delete_with_text(self, request: HttpRequest, documents: QuerySet[Document]) -> None:
        for document in self.own_rows(request, documents):
            try:
                delete_document(document)
            except Conflict as error:
                self.message_user(request, f"{document}: {error}", messages.ERROR)
            else:
                self.message_user(request, f"Deleted {document}.")
