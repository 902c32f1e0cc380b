"""The ways in which a word is mistyped."""

from string import ascii_lowercase


def slips(word: str) -> set[str]:
    """The word with two letters swapped, or a letter doubled or undoubled."""
    cuts = [(word[:at], word[at:]) for at in range(len(word))]
    swapped = {left + right[1] + right[0] + right[2:] for left, right in cuts if right[1:]}
    doubled = {left + right[0] + right for left, right in cuts}
    return (swapped | doubled | {left + right[1:] for left, right in cuts if left[-1:] == right[0]}) - {word}


def edits(word: str) -> set[str]:
    """Its slips, and the word with any one letter added, dropped or changed."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    letters = ("", *ascii_lowercase)
    changed = {left + new + rest for left, right in cuts for new in letters for rest in (right, right[1:])}
    return (slips(word) | changed) - {word}
