from memory.recall.catalogue import was_empty
from memory.recall.results import Exclusion, Hit, Recall, Shelf
from memory.recall.search import rank
