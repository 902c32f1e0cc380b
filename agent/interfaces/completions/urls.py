from django.urls import path, re_path

from agent.interfaces.completions import views

urlpatterns = [
    path("models", views.Models.as_view()),
    path("models/<slug:slug>", views.Model.as_view()),
    path("chat/completions", views.ChatCompletions.as_view()),
    re_path("", views.Unknown.as_view()),
]
