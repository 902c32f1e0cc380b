from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.peers.process import Contender, installed, running
from benchmarks.rig.services import Postgres, free_port

NAME = "Letta 0.16.8"
# The MCP library that it pins fails with a later pydantic.
REQUIREMENTS = ("letta[postgres,server]==0.16.8", "pydantic<2.13")


@contextmanager
def letta(folder: Path, model_url: str) -> Iterator[Contender]:
    """On a PostgreSQL of its own, with pooling on, and with no tracing, and no logging but of errors."""
    python, postgres = installed("letta", REQUIREMENTS), Postgres(folder / "postgres")
    env = {
        "HOME": str(folder),
        "PYTHONWARNINGS": "ignore",
        "LETTA_PG_URI": postgres.url.replace("postgres:", "postgresql:", 1) + "?sslmode=disable",
        "LETTA_DISABLE_SQLALCHEMY_POOLING": "false",
        "LETTA_DISABLE_TRACING": "true",
        "OPENAI_API_KEY": "unused",
        "OPENAI_BASE_URL": model_url,
    }
    try:
        with running(
            "benchmarks.peers.letta.driver",
            python=python,
            env=env,
            folder=str(folder),
            model_url=model_url,
            database_port=postgres.port,
            port=free_port(),
        ) as peer:
            yield peer
    finally:
        postgres.crash()
