"""What a server costs while nobody talks to it."""

import argparse
import time

from benchmarks.serving import User, cpu_seconds, installation, token_of
from tests.model_server import ModelServer

ADD_PERSONAS = """
from django.contrib.auth.models import User
from agent.personas import create_persona
owner = User.objects.get(username="reader")
for number in range({}):
    create_persona(owner, f"p{{number}}", "Idle")
"""
QUIET_SHARE = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.idle", description=__doc__)
    parser.add_argument("--personas", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()
    with ModelServer() as model, installation(model.url, KAIRO_REFLECTION="on") as kairo:
        token = token_of(kairo, "reader")
        kairo.run("shell", "--command", ADD_PERSONAS.format(arguments.personas - 1))
        server, user = kairo.serve(), User(kairo.url, token)
        user.say(user.call("sessions/", persona="kairo")["id"], "The orchard is in bloom!")
        user.settle(every=1)
        while _share(server.pid, 10) > QUIET_SHARE:  # It is still meeting the new personas.
            pass
        print(f"{_share(server.pid, arguments.seconds):.2%} of a core")


def _share(pid: int, seconds: int) -> float:
    before = cpu_seconds(pid)
    time.sleep(seconds)
    return (cpu_seconds(pid) - before) / seconds


if __name__ == "__main__":
    main()
