"""Whether a line is still so. All that enters a prompt from the past is judged here."""

from memory.currency.lines import Line, Voice
from memory.currency.verdicts import Currency, Verdict
