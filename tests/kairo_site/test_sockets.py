import pytest
from asgiref.sync import async_to_sync
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.testing import WebsocketCommunicator
from django.urls import path

from agent.services.accounts.users import add_user
from kairo_site.sockets import guarded

pytestmark = pytest.mark.django_db(transaction=True)
HOME = "http://localhost:8470"


@async_to_sync
async def opens(route="/ws/", host="localhost:8470", **headers):
    sent = [(name.encode(), value.encode()) for name, value in {"host": host, **headers}.items()]
    socket = WebsocketCommunicator(guarded([path("ws/", AsyncWebsocketConsumer.as_asgi())]), route, sent)
    connected, _ = await socket.connect(timeout=30)
    await socket.disconnect(timeout=30)
    assert not socket.future.cancelled(), "the consumer outlived its socket"
    return connected


@pytest.fixture
def cookie(client, settings):
    client.force_login(add_user("ada"))
    return f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"


def test_a_socket_needs_a_sign_in(cookie):
    assert opens(origin=HOME, cookie=cookie)
    assert not opens(origin=HOME)


def test_a_socket_opens_only_from_kairos_own_pages(cookie):
    for origin in ("http://localhost:3000", "https://example.org", "null"):
        assert not opens(origin=origin, cookie=cookie)
    assert not opens(cookie=cookie)
    assert not opens(host="example.org", origin="http://example.org", cookie=cookie)


def test_a_socket_opens_from_a_configured_origin_through_a_proxy(cookie, settings):
    settings.CSRF_TRUSTED_ORIGINS = ["https://kairo.example.org"]
    assert opens(origin="https://kairo.example.org", cookie=cookie)


def test_an_unknown_socket_path_is_refused(cookie):
    assert not opens("/elsewhere/", origin=HOME, cookie=cookie)
