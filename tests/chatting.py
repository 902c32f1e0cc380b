"""Talks to Kairo as a user does, through the REST API."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from celery.worker import state
from django.db import connections
from rest_framework.test import APIClient

from agent.maintenance.verify.verdict import verdict_on
from agent.services.accounts.tokens import issue_token
from agent.services.accounts.users import add_user
from kairo_site.celery import app
from tests.model_server import last_user_text
from tests.waiting import wait_for


def worker_is_idle():
    with app.connection_for_read() as broker:
        for _ in range(2):
            queued = broker.default_channel.queue_declare("celery").message_count
            if queued or state.reserved_requests or state.active_requests:
                return False
            time.sleep(0.005)
    return True


def client_of(user, **grant):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {issue_token(user, **grant)}")
    return client


def in_threads(work, items, threads=16):
    def run(item):
        try:
            return work(item)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, items))


class Chat:
    def __init__(self, user, model, slug="kairo"):
        self.user, self.model, self.slug = user, model, slug
        self._token = issue_token(user)

    @property
    def api(self):
        """A new client each time, so that threads share none."""
        return APIClient(headers={"Authorization": f"Bearer {self._token}"})

    @cached_property
    def persona(self):
        return self.user.personas.get(slug=self.slug)

    def another_user(self, name="sam"):
        return Chat(add_user(name), self.model)

    def another_persona(self, slug, **settings):
        self.post("personas/", slug=slug, **settings)
        return Chat(self.user, self.model, slug)

    def get(self, path, /, **query):
        return self._body(self.api.get(self.url(path), query))

    def post(self, path, /, **body):
        return self._body(self.api.post(self.url(path), body))

    def patch(self, path, /, **body):
        return self._body(self.api.patch(self.url(path), body))

    def rows(self, path, /, **query):
        page = self.get(path, limit=200, **query)
        rows = page["results"]
        while page["next"]:
            page = self._body(self.api.get(page["next"]))
            rows += page["results"]
        return rows

    def url(self, path):
        """`~/` stands for this persona's routes."""
        return "/api/v1/" + path.replace("~/", f"personas/{self.slug}/")

    def session(self, **options):
        return self.post("sessions/", persona=self.slug, **options)["id"]

    def say(self, text, *replies, session=None):
        """One turn, in a new session unless one is given."""
        if replies:
            self.model.script_for(text, *replies)
        return self.post(f"sessions/{session or self.session()}/turns/", text=text)

    def start(self, text, *replies, session=None):
        """Starts a turn in a thread, and returns a future for it."""
        pool = ThreadPoolExecutor(1)
        future = pool.submit(self.say, text, *replies, session=session or self.session())
        pool.submit(connections.close_all)
        pool.shutdown(wait=False)
        return future

    def running_turn(self, session):
        return wait_for(lambda: self.rows(f"sessions/{session}/turns/", status="running"))[0]

    def trace(self, turn):
        return self.get(f"turns/{turn['id']}/trace/")

    def frame(self, **query):
        return self.get("~/frame/", **query)

    def fields(self, dimension):
        return {field["key"]: field for field in self.frame()["fields"] if field["dimension"] == dimension}

    def deltas(self, turn=None, **query):
        return self.rows("~/deltas/", **query, **({"turn": turn["id"]} if turn else {}))

    def settle(self):
        wait_for(lambda: self.get("status/")["backlog"] == 0)

    def faults(self):
        return [str(fault) for fault in verdict_on(self.persona).faults]

    @property
    def prompt(self):
        """The latest user message that the model got, with its tail."""
        return last_user_text(self.model.requests[-1])

    @property
    def tool_results(self):
        return [
            message["content"] for message in self.model.requests[-1]["messages"] if message["role"] == "tool"
        ]

    @staticmethod
    def _body(response):
        assert response.status_code < 300, (response.status_code, response.content[:500])
        return response.json() if response.content else None
