import json
import logging
import sqlite3
import sys
from contextlib import closing

import pytest
from django.core.checks import run_checks
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.test.utils import CaptureQueriesContext
from prometheus_client.parser import text_string_to_metric_families

from agent.services.accounts.tokens import issue_token
from agent.services.deliveries.worker import drain
from kairo_site.operations import logs, readiness
from tests.kairo_site.installation import Installation
from tests.model_server import fails, says

TOKEN = "m" * 32
SECRET = "my sister's diagnosis"


@pytest.fixture
def scrape(client, settings):
    settings.KAIRO_METRICS_TOKEN = TOKEN

    def samples():
        text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
        assert not any(word in text for word in ("robin", SECRET))
        families = text_string_to_metric_families(text)
        return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}

    return samples


def test_readiness_names_each_check_that_fails(db, client, settings, tmp_path, monkeypatch):
    names = ["database", "migrations", *["redis"] * settings.KAIRO_CLUSTER, "archive"]
    assert client.get("/readyz").json() == {"ready": True, "checks": dict.fromkeys(names, True)}

    def failing():
        response = client.get("/readyz")
        assert (response.status_code, response.json()["ready"]) == (503, False)
        return {name for name, holds in response.json()["checks"].items() if not holds}

    settings.KAIRO_ARCHIVE_DIR = tmp_path / "a-file"
    settings.KAIRO_ARCHIVE_DIR.touch()
    assert failing() == {"archive"}
    applied = set(MigrationRecorder(connection).applied_migrations())
    monkeypatch.setattr(readiness, "_newest_migrations", lambda: {*applied, ("agent", "9999_later")})
    assert failing() == {"archive", "migrations"}
    monkeypatch.setitem(connection.settings_dict, "NAME", "/nowhere/kairo")
    assert failing() == {"archive", "migrations", "database"}


def test_metrics_open_only_to_their_own_token(user, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.KAIRO_METRICS_TOKEN = TOKEN
    client.force_login(user)
    for given in ("", "Bearer ", "Bearer é", f"Basic {TOKEN}", f"Bearer {issue_token(user)}"):
        assert client.get("/metrics", headers={"Authorization": given}).status_code == 401
    assert client.get("/api/v1/me/", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 401


def test_metrics_follow_the_turns_and_the_outbox_in_a_fixed_number_of_queries(idle_chat, model, scrape):
    with CaptureQueriesContext(connection) as when_empty:
        assert scrape()["kairo_recent_turns", "accepted"] == 0
    queries = len(when_empty)
    model.script(says("Noted.", usage={"prompt_tokens": 120, "completion_tokens": 3}), fails(400))
    idle_chat.say(SECRET)
    idle_chat.say(SECRET)
    with CaptureQueriesContext(connection) as later:
        seen = scrape()
    assert len(later) == queries
    assert [seen["kairo_recent_turns", status] for status in ("accepted", "failed", "cancelled")] == [1, 1, 0]
    assert seen["kairo_recent_turn_seconds", "0.5"] > 0
    assert (seen["kairo_recent_model_calls",], seen["kairo_recent_tokens", "prompt"]) == (2, 120)
    assert (seen["kairo_outbox_pending", "archive"], seen["kairo_ready", "database"]) == (2, 1)
    assert seen["kairo_outbox_oldest_seconds",] > 0
    drain()
    seen = scrape()
    assert seen["kairo_outbox_pending", "archive"] == seen["kairo_outbox_oldest_seconds",] == 0


def failure_record(message, arguments):
    try:
        try:
            with closing(sqlite3.connect(":memory:")) as database:
                database.execute(f'SELECT * FROM "{SECRET}"')
        except sqlite3.Error as error:
            raise OperationalError(*error.args) from error
    except OperationalError:
        return logging.LogRecord("kairo", logging.ERROR, "", 0, message, arguments, sys.exc_info())


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("Internal Server Error: %s", ("/",)),
        ("Task raised unexpected: %(exc)s", ({"exc": SECRET},)),
        (f"Task exception was never retrieved\nfuture: <Task exception={SECRET}>", ()),
    ],
)
def test_a_log_has_the_kind_and_place_of_an_error_and_not_its_words(message, arguments):
    record = failure_record(message, arguments)
    plain, line = logs.Plain().format(record), logs.Json().format(record)
    assert "diagnosis" not in plain + line
    assert "\n" not in line
    fields = json.loads(line)
    assert fields["error"] == "OperationalError from OperationalError (SQLITE_ERROR)"
    assert (fields["level"], fields["logger"]) == ("ERROR", "kairo")
    assert "in failure_record" in fields["stack"]
    assert fields["error"] in plain


def test_the_deployment_check_is_clean_under_the_documented_settings(tmp_path, settings):
    # Django looks at HSTS, the redirect and the CSRF cookie only when its middleware is there under its own name.
    script = """
from django.conf import settings
from django.core.management import call_command
settings.MIDDLEWARE.append("django.middleware.security.SecurityMiddleware")
settings.MIDDLEWARE.append("django.middleware.csrf.CsrfViewMiddleware")
call_command("check", deploy=True, fail_level="WARNING")
"""
    documented = {"KAIRO_ORIGINS": "https://kairo.example.org", "KAIRO_HTTPS_ONLY": "on"}
    with closing(Installation(tmp_path, documented)) as kairo:
        assert "no issues" in kairo.run("shell", "--no-imports", "-c", script)
    without_them = run_checks(tags=["security"], include_deployment_checks=True)
    assert "security.W010" in {warning.id for warning in without_them}


def test_https_only_redirects_pages_and_leaves_probes_alone(db, client, settings):
    settings.SECURE_SSL_REDIRECT, settings.SECURE_HSTS_SECONDS = True, 60
    assert client.get("/")["Location"] == "https://testserver/"
    assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    secure = client.get("/", secure=True)
    assert secure["Strict-Transport-Security"] == "max-age=60"
    assert "frame-ancestors 'none'" in secure["Content-Security-Policy"]
