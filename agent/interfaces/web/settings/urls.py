from django.urls import path

from agent.web.settings import erasing, importing, moving, tokens, tool_servers, views

urlpatterns = [
    path("", views.persona, name="settings-persona"),
    path("import/", importing.imports, name="settings-import"),
    path("import/<uuid:run>/", importing.one_import, name="settings-one-import"),
    path("import/<uuid:run>/progress/", importing.progress, name="import-progress"),
    path("move/", moving.move, name="settings-move"),
    path("erase/", erasing.erase_text, name="settings-erase"),
    path("erase/<uuid:message>/", erasing.erase_message, name="erase-message"),
    path("models/", views.connections, name="settings-connections"),
    path("tools/", tool_servers.tool_servers, name="settings-tools"),
    path("tokens/", tokens.tokens, name="settings-tokens"),
    path("account/", views.account, name="settings-account"),
]
