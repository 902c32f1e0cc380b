from memory.embedding.backlog import embed_pending, pending_count
from memory.embedding.loader import get_embedder, warm
from memory.embedding.model import Embedder, EmbedderUnavailable

__all__ = ["Embedder", "EmbedderUnavailable", "embed_pending", "get_embedder", "pending_count", "warm"]
