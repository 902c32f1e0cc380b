from django.urls import path
from rest_framework.routers import SimpleRouter

from memory.api import loading, memories, profile, recall, transfers, trust

router = SimpleRouter(use_regex_path=False)
router.register("memories", memories.MemoryViewSet)
router.register("memories", profile.ProfileDecisions, basename="profile")

urlpatterns = [
    path("personas/<slug:slug>/recall/", recall.RecallView.as_view(), name="recall"),
    path("personas/<slug:slug>/memories/", memories.MemoryList.as_view()),
    path("personas/<slug:slug>/profile/", profile.ProfileView.as_view()),
    path("personas/<slug:slug>/load/", loading.LoadView.as_view()),
    path("personas/<slug:slug>/fading/", loading.FadingView.as_view()),
    path("personas/<slug:slug>/trust/", trust.TrustList.as_view()),
    path("personas/<slug:slug>/transfers/", transfers.TransferView.as_view()),
    path("memory-kinds/", memories.KindsView.as_view()),
    *router.urls,
]
