from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.peers.mem0 import launch as mem0
from benchmarks.peers.process import Contender, installed, running

NAME = f"LangGraph 1.3.6 + {mem0.NAME}"
REQUIREMENTS = ("langgraph==1.3.6", "langgraph-checkpoint-sqlite", "langchain-openai", *mem0.REQUIREMENTS)


def langgraph(folder: Path, model_url: str) -> AbstractContextManager[Contender]:
    return running(
        "benchmarks.peers.langgraph.driver",
        python=installed("langgraph", REQUIREMENTS),
        env={**mem0.offline(folder), "LANGSMITH_TRACING": "false"},
        model_url=model_url,
        **mem0.arguments(folder),
    )
