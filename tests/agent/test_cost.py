import threading

import pytest
from django.db.backends.utils import CursorWrapper

from agent.outbox.draining import drain

QUERIES_OF_A_TURN = 43


@pytest.fixture
def queries(monkeypatch):
    """The statements of every thread, but for the one that renews leases by the clock."""
    seen, execute = [], CursorWrapper._execute

    def recorded(cursor, sql, *rest):
        if threading.current_thread().name != "turn-keeper" and not sql.startswith("BEGIN"):
            seen.append(sql)
        return execute(cursor, sql, *rest)

    monkeypatch.setattr(CursorWrapper, "_execute", recorded)
    return seen


def test_a_turn_makes_a_known_number_of_queries_however_long_its_session_is(idle_chat, queries):
    session, counts = idle_chat.session(), []
    idle_chat.say("The boiler is in the cellar.")
    for number in range(20):
        drain()
        queries.clear()
        idle_chat.say(f"Where is the boiler {number}?", session=session)
        counts.append(len(queries))
    assert (counts[11], counts[19]) == (QUERIES_OF_A_TURN, QUERIES_OF_A_TURN)
