from django.urls import include, path

from agent.web import personas, search, views, why

urlpatterns = [
    path("", views.new_chat, name="chat"),
    path("c/<uuid:session>/", views.chat, name="chat-session"),
    path("m/<uuid:message>/", views.message, name="message"),
    path("m/<uuid:message>/text/", views.message_text, name="message-text"),
    path("why/<uuid:turn>/", why.why, name="why"),
    path("origin/<uuid:memory>/", why.origin, name="memory-origin"),
    path("", include("agent.documents.views")),
    path("search/", search.search, name="search"),
    path("memory/", include("agent.web.memories.urls")),
    path("personas/new/", personas.new_persona, name="new-persona"),
    path("settings/", include("agent.web.settings.urls")),
    path("parts/messages/<uuid:message>/older/", views.older, name="older-messages"),
    path("parts/messages/<uuid:message>/newer/", views.newer, name="newer-messages"),
    path("parts/personas/<slug:slug>/sidebar/", views.sidebar, name="sidebar"),
    path("parts/personas/<slug:slug>/sessions/", views.sessions, name="sidebar-sessions"),
    path("parts/personas/<slug:slug>/model/", views.model, name="model-status"),
    path("parts/personas/<slug:slug>/state/", views.state, name="state"),
]
