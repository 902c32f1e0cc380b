"""Small classifiers that say what sort of thing a text is, in any language and with no language model."""

from memory.reading.heads import Head, chances
from memory.reading.needs import Need
