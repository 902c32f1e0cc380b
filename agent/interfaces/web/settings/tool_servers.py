from django.http import HttpRequest, HttpResponse

from agent.interfaces.web.pages import page, persona_of
from agent.interfaces.web.settings.navigation import settings_page
from agent.models import ToolServer


@page
def tool_servers(request: HttpRequest) -> HttpResponse:
    return settings_page(
        request,
        "settings-tools",
        "settings/tool_servers.html",
        persona_of(request),
        servers=ToolServer.objects.order_by("name"),
        blank=ToolServer(),
    )
