"""The page that exports a persona, and creates one from a file."""

from django.http import HttpRequest, HttpResponse

from agent.interfaces.web.pages import page, persona_of
from agent.interfaces.web.settings.navigation import settings_page
from kairo_core.limits import IMPORT_BYTES


@page
def move(request: HttpRequest) -> HttpResponse:
    return settings_page(
        request, "settings-move", "settings/move.html", persona_of(request), most_bytes=IMPORT_BYTES
    )
