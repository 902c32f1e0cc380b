import re

import pytest
from asgiref.sync import async_to_sync
from django.contrib.staticfiles import finders
from django.test import AsyncClient

from agent.services.accounts.links import sign_in_link
from agent.services.accounts.users import ensure_owner

pytestmark = pytest.mark.django_db


def test_the_health_check_needs_no_sign_in(client):
    assert client.get("/healthz").json() == {"status": "ok"}


@pytest.mark.parametrize("path", ["/api/v1/nothing/", "/api/v1/me", "/api/v2/"])
def test_an_unknown_api_route_is_a_json_404(client, path):
    response = client.post(path)
    assert response.status_code == 404
    assert "/api/docs/" in response.json()["detail"]


def test_an_unknown_host_is_told_which_setting_to_change(client):
    response = client.get("/healthz", headers={"Host": "kairo.example.org"})
    assert response.status_code == 400
    assert "KAIRO_ALLOWED_HOSTS" in response.text


@pytest.mark.parametrize(
    ("path", "unsafe"),
    [
        ("/accounts/password/", set()),
        ("/api/docs/", {"style-src 'unsafe-inline'"}),
        ("/admin/", {"style-src 'unsafe-inline'", "script-src 'unsafe-eval'"}),
    ],
)
def test_the_content_policy_is_relaxed_only_where_a_library_needs_it(client, path, unsafe):
    client.force_login(ensure_owner())
    directives = [part.split() for part in client.get(path)["Content-Security-Policy"].split(";")]
    assert ["default-src", "'none'"] in directives
    assert {
        f"{name} {value}" for name, *values in directives for value in values if "unsafe" in value
    } == unsafe


def test_the_api_docs_load_nothing_from_elsewhere(client):
    sources = re.findall(r'(?:src|href)="([^"]+)"', client.get("/api/docs/").text)
    assert len(sources) > 2
    for source in sources:
        assert source.startswith("/api/docs/") or finders.find(source.removeprefix("/static/")), source


def test_sessions_and_messages_are_saved_under_asgi():
    owner, browser = ensure_owner(), AsyncClient()
    async_to_sync(browser.post)(sign_in_link(owner, "http://testserver"))
    added = async_to_sync(browser.post)("/admin/auth/group/add/", {"name": "readers"}, follow=True)
    assert "was added successfully" in added.text
    assert "was added successfully" not in async_to_sync(browser.get)("/admin/auth/group/").text


@pytest.mark.parametrize("page", ["", "add/"])
def test_the_admin_shows_periodic_tasks(client, page):
    client.force_login(ensure_owner())
    assert client.get(f"/admin/django_celery_beat/periodictask/{page}").status_code == 200
