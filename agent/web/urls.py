from django.urls import path

from agent.web import views

urlpatterns = [
    path("", views.new_chat, name="chat"),
    path("c/<uuid:session>/", views.chat, name="chat-session"),
    path("m/<uuid:message>/text/", views.message_text, name="message-text"),
    path("parts/messages/<uuid:message>/older/", views.older, name="older-messages"),
    path("parts/messages/<uuid:message>/newer/", views.newer, name="newer-messages"),
    path("parts/personas/<slug:slug>/sessions/", views.sessions, name="sidebar-sessions"),
    path("parts/personas/<slug:slug>/model/", views.model, name="model-status"),
]
