from memory.embedding.backlog import embed_pending, pending_count
from memory.embedding.loader import get_embedder, warm
from memory.embedding.model import Embedder, EmbedderUnavailable
from memory.embedding.queries import anticipate, vector_of
