"""One socket's view of one session: who may see it, and what they have not seen yet."""

from importlib import import_module
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest

from agent.models import Session, Turn
from agent.turns.endings import fail_expired
from agent.web import thread
from kairo_core.access import personas_of

Frame = dict[str, Any]


class Shut(Exception):
    """The user has signed out, or the session is not theirs, or is gone."""


class Watch:
    """Its methods block, and run one at a time on the socket's own thread."""

    def __init__(self, sign_in_key: str, uid: UUID) -> None:
        self.sign_in_key, self.uid = sign_in_key, uid
        self.running: Turn | None = None
        self._drawn: object = None
        self._number = 0

    def session(self) -> Session:
        """Reads the sign-in afresh, since a socket outlives the check that opened it."""
        request = HttpRequest()
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(self.sign_in_key)
        user = get_user(request)
        owned = Session.objects.filter(persona__in=personas_of(user)).select_related(
            "persona__owner__account", "leaf"
        )
        if not user.is_authenticated or (session := owned.filter(uid=self.uid).first()) is None:
            raise Shut
        return session

    def is_following(self, snapshot: Frame) -> bool:
        turn = self.running
        return turn is not None and (snapshot["turn"], snapshot["status"]) == (str(turn.uid), turn.status)

    def look(self) -> list[Frame]:
        """Whatever has changed in the database, which alone says that a turn has ended."""
        session = self.session()
        if self.running:
            fail_expired(session.turns.all())
        turn = thread.last_turn(session)
        if self._state(session, turn) == self._drawn:
            return self._catch_up()
        # Read again after the turn, so that an ended turn never goes with the leaf from before its end.
        session = self.session()
        shown = thread.newest(session, turn)
        drawn = {
            "type": "thread",
            "html": shown.html(),
            "running": str(shown.running.uid) if shown.running else None,
            "title": session.title,
        }
        self._drawn, self._number, self.running = self._state(session, turn), 0, shown.running
        return [drawn, *self._catch_up()]

    def progress(self, snapshot: Frame) -> list[Frame]:
        if not self.is_following(snapshot) or snapshot["number"] <= self._number:
            return []
        self._number = snapshot["number"]
        drawn = {"html": thread.progress_html(snapshot), "changes": thread.changes_html(snapshot)}
        return [{"type": "progress", "turn": snapshot["turn"], **drawn}]

    def _catch_up(self) -> list[Frame]:
        snapshot = thread.snapshot_of(self.running) if self.running else None
        return self.progress(snapshot) if snapshot else []

    @staticmethod
    def _state(session: Session, turn: Turn | None) -> object:
        return session.leaf_id, session.title, session.updated_at, turn and (turn.pk, turn.status)
