from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.peers.process import Contender, installed, running
from kairo_core.words import STOP_WORDS
from memory.embedding import files

NAME = "mem0 2.2.1"
REQUIREMENTS = ("mem0ai==2.2.1", "fastembed==0.10.0", "qdrant-client==1.21.0")
EMBEDDER = "Xenova/all-MiniLM-L6-v2"


def mem0(folder: Path) -> AbstractContextManager[Contender]:
    """mem0 with its store in `folder`, the files of Kairo's default embedder, and Kairo's stop words."""
    found = files.on_disk(EMBEDDER) or files.download(EMBEDDER)
    return running(
        "benchmarks.peers.mem0.driver",
        python=installed("mem0", REQUIREMENTS),
        env={"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "HF_HUB_OFFLINE": "1"},
        folder=str(folder),
        tokenizer=str(found.tokenizer),
        model=str(found.model),
        stop_words=sorted(STOP_WORDS),
    )
