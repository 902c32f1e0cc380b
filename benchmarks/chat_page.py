"""The time to open a long session beside a short one: python -m benchmarks.chat_page [--messages 5000]"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.recall.scratch import start_django
from tests.model_server import MODEL, ModelServer, authors, says

SHORT = 40
# Enough real turns to fill the page, each with quotes, memories and a change under its answer.
TURNS = 10
ANSWER = "It is **ZX-48213**.\n\n- It is on the left side.\n- The engineer comes in October."


def pages_of(model: ModelServer, size: int) -> dict[str, Callable[[], Any]]:
    """A session's end, and a message near its start. Each size has its own user, so both recall the same."""
    from django.test import Client

    from agent.services.accounts.users import add_user
    from tests.agent.interfaces.web.sessions import deliver_all, long_session
    from tests.chatting import Chat

    chat, client = Chat(add_user(f"bench{size}"), model), Client()
    client.force_login(chat.user)
    chat.say("The boiler serial is ZX-48213.")
    deliver_all()
    session, messages = long_session(chat.persona, size - 2 * TURNS)
    for number in range(TURNS):
        noted = authors("belief", f"asked {number}", "yes", "boiler serial")
        chat.say(
            "What did I tell you about the boiler serial?", noted, says(ANSWER), session=str(session.uid)
        )
    deliver_all()
    return {
        f"{size:,} messages": partial(client.get, f"/c/{session.uid}/"),
        f"A link to the tenth of {size:,}": partial(client.get, f"/c/{session.uid}/?m={messages[9].uid}"),
    }


def measure(pages: dict[str, Callable[[], Any]], rounds: int) -> None:
    """The pages take turns, so that a busy machine slows them alike."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    times: dict[str, list[float]] = {name: [] for name in pages}
    for _ in range(rounds):
        for name, get in pages.items():
            began = time.thread_time()
            get()
            times[name].append(1000 * (time.thread_time() - began))
    print("| Page | Median CPU, ms | Queries | kB |\n" + "|---" * 4 + "|")
    for name, get in pages.items():
        with CaptureQueriesContext(connection) as queries:
            response = get()
        if response.status_code != 200:
            raise SystemExit(f"{name} answered {response.status_code}.")
        size = len(response.content) / 1000
        print(f"| {name} | {statistics.median(times[name]):.1f} | {len(queries)} | {size:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=40)
    options = parser.parse_args()
    if options.messages <= SHORT or options.rounds < 1:
        parser.error(f"it takes more than {SHORT} messages, and a round")
    with tempfile.TemporaryDirectory() as home, ModelServer() as model:
        os.environ.update(
            KAIRO_MODEL_URL=model.url, KAIRO_MODEL=MODEL, KAIRO_MODEL_KEY="", KAIRO_EMBEDDER="none"
        )
        os.environ.update(KAIRO_REFLECTION="off", KAIRO_RATE_LIMITS="off", KAIRO_ALLOWED_HOSTS="testserver")
        start_django(home)
        measure(pages_of(model, SHORT) | pages_of(model, options.messages), options.rounds)


if __name__ == "__main__":
    main()
