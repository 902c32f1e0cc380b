from memory.recall.results import Exclusion, Hit, Recall
from memory.recall.search import rank

__all__ = ["Exclusion", "Hit", "Recall", "rank"]
