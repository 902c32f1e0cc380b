from django.urls import path

from memory.api.recall import RecallView

urlpatterns = [path("personas/<slug:slug>/recall/", RecallView.as_view(), name="recall")]
