from django.urls import path

from agent.imports import api

urlpatterns = [
    path("personas/<slug:slug>/imports/", api.Imports.as_view()),
    path("imports/<uuid:id>/", api.ImportDetail.as_view()),
    path("imports/<uuid:id>/offers/", api.Offers.as_view()),
    path("offers/<uuid:id>/accept/", api.AcceptOffer.as_view()),
    path("offers/<uuid:id>/dismiss/", api.DismissOffer.as_view()),
]
