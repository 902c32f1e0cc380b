"""Reads what a recall question is about: its topic, its time, and whose words it wants."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo

from agent.context.gate.questions import Asking
from kairo_core.dates.periods import NamedTime, named_time
from kairo_core.text.words import content_words, terms

MOST_WORDS = 12
MOST_HINTS = 24
# An English question has at least this share of words that only say how it is put.
ENGLISH_SHARE = 0.34

# How the question is put, and never what it is about.
_SCAFFOLDING = """
    say tell mention remind remember recall recollect talk speak discuss chat conversation discussion ask give
    send bring come go get share paste type describe explain forget know think reckon wonder swear guess hear
    find search look dig pull check fetch retrieve repeat resend recap summarise summarize summary rundown
    quote refresh jog memory archive transcript message session record recollection verbatim exact exactly
    thing stuff something anything everything topic subject bit lot one time earlier previous previously prior
    past last ago back already still ever never actually really maybe probably perhaps sure please thanks
    sorry hey hi hello ok okay oh um uh hmm lol btw wait well kairo anyway quick quickly chance happen
    possibly regarding like kind sort far recently lately havent wasnt werent hadnt couldnt mind need want
    wanna try help show yes right blank blanked believe completely totally correct whatever anymore originally
    specifically yesterday today tonight ring bell leave left wat wut abt bout ur pls plz didnt dont cant
"""
# These may be the topic, but the message sought can do without them: "the serial I *read* you".
_INCIDENTAL = """
    recommend recommendation suggest suggestion advice advise decide decision agree settle land conclude
    conclusion cover answer reply response question word wording name call title number detail point idea
    reason reasoning option tip trick step list plan note link read write make put take use pick choose end
    figure work set keep save mean complain rant vent promise teach warn offer propose draft log upload
    dictate many long old new first second third next good best bad big little small great nice cool weird
    funny stupid whole full main favourite favorite day week weekend month year morning afternoon evening
    night date couple several colour color size price cost amount brand model place guy person way opinion
    take verdict issue problem situation info information history gonna supposed able order run walk two three
    four five start begin beginning earliest latest recent
"""
SCAFFOLDING = frozenset(terms(_SCAFFOLDING))
INCIDENTAL = frozenset(terms(_INCIDENTAL))

_ABOUT = re.compile(r" (?:about|abt) (.*?)(?:[,?] (?!\d{4})|\b(?:because|but|so|since|i) |$)")
_LETTER = re.compile("[a-z]")
_SEVERAL = re.compile(r"\w (?:and|or) \w")
_FIRST = re.compile(r"\b(?:first|earliest) ")
_OTHER_CHAT = re.compile(r"\b(?:last|previous) (?:time|chat|conversation|session)|\b(?:leave|left) off")


@dataclass(frozen=True, slots=True)
class Topic:
    # The words that a match must have, as they were typed. None means that any message will do.
    words: tuple[str, ...]
    # Stems that make a match better.
    hints: frozenset[str] = frozenset()
    time: NamedTime | None = None
    # Whether its words could be told from the way in which it is put.
    is_english: bool = True
    # Whether its words may be of separate matters: "the roof and the boiler".
    several: bool = False
    earliest: bool = False
    other_chat: bool = False


def topic_of(asking: Asking, now: datetime, zone: tzinfo) -> Topic:
    asked, context = (f"{text.lower()} " for text in (asking.words, asking.context))
    time = named_time(asked, now, zone, about_the_past=True)
    timeless = asked.replace(time.words, " ") if time else asked
    about = found[1] if (found := _ABOUT.search(timeless)) else ""
    core = about if _essential(about) else timeless
    words = _essential(core)
    if not words and not time:
        # "What did I say about them?" takes its topic from the sentences around it.
        core, words = context, _essential(context)[-3:] or _topical(about)[:1]
    hints = terms(f"{timeless} {context}")
    return Topic(
        words=tuple(words[:MOST_WORDS]),
        hints=frozenset([term for term in dict.fromkeys(hints) if term not in SCAFFOLDING][:MOST_HINTS]),
        time=time,
        is_english=len(_topical(asked)) <= (1 - ENGLISH_SHARE) * len(asked.split()),
        several=bool(_SEVERAL.search(core)) or (bool(words) and core == context),
        earliest=bool(_FIRST.search(asked)),
        other_chat=bool(_OTHER_CHAT.search(asked)),
    )


def topic_from(words: str, time: NamedTime | None) -> Topic:
    """For words that were chosen as search words."""
    wanted = _essential(words) or list(dict.fromkeys(content_words(words)))
    return Topic(tuple(wanted[:MOST_WORDS]), frozenset(terms(words)[:MOST_HINTS]), time)


def stem(word: str) -> str:
    return terms(word)[0]


def _essential(text: str) -> list[str]:
    """Verbs in the past and adverbs are mostly how the question is put, so they only help."""
    words = (word for word in _topical(text) if stem(word) not in INCIDENTAL)
    return [word for word in words if not (len(word) > 5 and re.search(r"(?:[^e]ed|[^i]ly)$", word))]


def _topical(text: str) -> list[str]:
    words = {stem(word): word for word in content_words(text) if terms(word) and not _LETTER.fullmatch(word)}
    return [word for term, word in words.items() if term not in SCAFFOLDING]
