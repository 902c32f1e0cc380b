from django.urls import path

from agent.interfaces.web.memories import views

urlpatterns = [
    path("", views.kept, name="memory"),
    path("profile/", views.profile, name="memory-profile"),
    path("review/", views.review, name="memory-review"),
    path("epochs/", views.epochs, name="memory-epochs"),
    path("journal/", views.journal, name="memory-journal"),
    path("forgotten/", views.forgotten, name="memory-forgotten"),
]
