"""The server's memory, threads and open files over many turns."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.rig.clients import Client, clients_of
from benchmarks.rig.deployment import Deployment
from tests.model_server import ModelServer, Scripted, says

USERS = 2
TURNS_IN_A_SESSION = 50
SAMPLES = 10
THINGS = ("boiler", "garden", "bicycle", "piano", "passport", "roof", "kettle")


class InstantModel(ModelServer):
    def reply_to(self, body: dict[str, Any], headers: Any) -> Scripted:
        return says("That is noted, and I will keep it in mind.")


def endure(kairo: Deployment, turns: int) -> Iterator[str]:
    """Lines of a table, for the first web process. All the turns are one persona's."""
    client, web = clients_of(kairo)[0], kairo.webs[0]
    starts = range(0, turns, TURNS_IN_A_SESSION)
    step = max(len(starts) // SAMPLES, 1)
    yield "| Turns | Resident MiB | Threads | Open files |\n|---|---|---|---|"
    with ThreadPoolExecutor(USERS) as pool:
        for at in range(0, len(starts), step):
            done = max(pool.map(lambda first: _talk(client, first), starts[at : at + step]))
            client.settle()
            files = len(list(Path(f"/proc/{web.pid}/fd").iterdir()))
            yield f"| {done:,} | {web.status('VmRSS') / 1024:.0f} | {web.status('Threads')} | {files} |"


def _talk(client: Client, first: int) -> int:
    session = client.new_session()
    for number in range(first, first + TURNS_IN_A_SESSION):
        text = (
            f"On day {number} I paid {number % 97} euros to have the {THINGS[number % len(THINGS)]} seen to."
        )
        *_, ended = client.stream(session, text)
        if ended.data["status"] != "accepted":
            raise SystemExit(f"Turn {number} failed: {ended.data['error']}")
    return first + TURNS_IN_A_SESSION
