"""Which labels are too vague for one claim to replace another by. It reads English, and can only keep both."""

import re

from kairo_core.text.words import terms

# Sorts of fact, and things that people have several of at once.
_SEVERAL_LIST = """
    fact note information info detail data attribute property trait characteristic description thing item
    misc miscellaneous other general personal none null unknown value memory knowledge statement topic
    background history experience event activity life lifestyle type kind user habit routine schedule
    decision insight opinion belief preference taste like dislike love interest hobby sport skill language
    plan goal task project trip travel purchase possession belonging appointment deadline
    allergy allergen allergic intolerance restriction health medical condition illness disease diagnosis
    symptom injury medication medicine drug food drink music book film movie game instrument
    family relative relation relationship child kid son daughter parent sibling brother sister cousin aunt
    uncle grandchild friend colleague coworker neighbour neighbor contact person people pet animal dog cat
"""
SEVERAL = frozenset(terms(_SEVERAL_LIST))
# These are vague alone, and definite with a word before them: "phone number".
NEEDS_A_WORD = frozenset(terms("account password code pin number date time size colour color status"))
# A "pet's name" is no more definite than a "pet".
OF_ANY = frozenset(terms("name type kind user"))
SINGLES_OUT = frozenset(terms("favourite favorite main primary best first eldest oldest youngest native"))
PRONOUNS = frozenset({"he", "she", "it", "they", "him", "her", "them", "someone"})

# "Taste for sushi" says which taste.
_NARROWED = re.compile(r"\w (?:for|to|on|at|in|with|about) \w", re.IGNORECASE)


def has_one_value(subject: str, attribute: str) -> bool:
    """False for "allergy", "fact" or "pet name", and for a subject that could be anyone."""
    words = terms(spaced := attribute.replace("_", " "))
    if not words or subject.casefold() in PRONOUNS:
        return False
    if _NARROWED.search(spaced) or not SINGLES_OUT.isdisjoint(words[:-1]):
        return True
    telling = [word for word in words if word not in OF_ANY] or words
    alone = len(telling) == 1 and telling[0] in NEEDS_A_WORD | SINGLES_OUT
    return not alone and telling[-1] not in SEVERAL
