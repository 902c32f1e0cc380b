from django.urls import path

from frames.api import views

urlpatterns = [
    path("personas/<slug:slug>/frame/", views.FrameView.as_view()),
    path("personas/<slug:slug>/frame/compare/", views.ComparisonView.as_view()),
    path("personas/<slug:slug>/frames/", views.FrameList.as_view()),
    path("personas/<slug:slug>/deltas/", views.DeltaList.as_view()),
    path("personas/<slug:slug>/events/", views.EventList.as_view()),
]
