from django.urls import path

from agent.imports import api

urlpatterns = [
    path("personas/<slug:slug>/imports/", api.Imports.as_view()),
    path("personas/<slug:slug>/imports/<uuid:id>/", api.ImportDetail.as_view()),
    path("personas/<slug:slug>/imports/<uuid:id>/suggestions/", api.Suggestions.as_view()),
    path("suggestions/<uuid:id>/accept/", api.AcceptSuggestion.as_view()),
    path("suggestions/<uuid:id>/dismiss/", api.DismissSuggestion.as_view()),
]
