"""What a server costs while nobody talks to it."""

import argparse
import time

from benchmarks.rig.clients import clients_of
from benchmarks.rig.deployment import Deployment, deployed, scratch_folder
from kairo_site.environment import EMBEDDER
from tests.model_server import ModelServer

QUIET_SHARE = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.idle", description=__doc__)
    parser.add_argument("--personas", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()
    settings = {"KAIRO_REFLECTION": "on", "KAIRO_EMBEDDER": EMBEDDER.default}
    with (
        ModelServer() as model,
        scratch_folder() as folder,
        deployed("embedded", folder, model.url, **settings) as kairo,
    ):
        (client,) = clients_of(kairo)
        client.add_personas(arguments.personas - 1)
        client.say(client.new_session(), "The orchard is in bloom!")
        client.settle()
        while _share(kairo, 10) > QUIET_SHARE:  # It is still meeting the new personas.
            pass
        print(f"{_share(kairo, arguments.seconds):.2%} of a core")


def _share(kairo: Deployment, seconds: int) -> float:
    before = kairo.cpu_seconds()
    time.sleep(seconds)
    return (kairo.cpu_seconds() - before) / seconds


if __name__ == "__main__":
    main()
