from django.urls import path

from agent.interfaces.web.consumers import ChatConsumer

urlpatterns = [path("ws/sessions/<uuid:session>/", ChatConsumer.as_asgi())]
