from django.urls import path

from archive.api import views

urlpatterns = [
    path("personas/<slug:slug>/archive/", views.EntryList.as_view()),
]
