"""Embeds a message on another core while its turn is still being opened. Its memory gets the same vector."""

import threading
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor

from kairo_core.ledger import hashing
from memory.embedding.loader import loaded_embedder
from memory.embedding.model import Embedder, Vector

MOST_KEPT = 64

_pool = ThreadPoolExecutor(1, thread_name_prefix="query")
_lock = threading.Lock()
_begun: OrderedDict[tuple[str, int], Future[Vector]] = OrderedDict()


def anticipate(text: str) -> None:
    """Returns at once."""
    if embedder := loaded_embedder():
        with _lock:
            _begun[embedder.name, hashing.lookup(text)] = _pool.submit(embedder.embed, text)
            if len(_begun) > MOST_KEPT:
                _begun.popitem(last=False)[1].cancel()


def vector_of(embedder: Embedder, text: str) -> Vector:
    with _lock:
        begun = _begun.get((embedder.name, hashing.lookup(text)))
    # One that still waits behind others is quicker done here.
    return begun.result() if begun and not begun.cancel() else embedder.embed(text)
