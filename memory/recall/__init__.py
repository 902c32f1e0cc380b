from memory.recall.catalogue import was_empty
from memory.recall.past import Bearing, Past, past_of
from memory.recall.results import Exclusion, Hit, Recall, Shelf
from memory.recall.search import rank
