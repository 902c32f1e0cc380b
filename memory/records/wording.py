"""When two texts are the same words, and two names the same name. Nothing looser may make two facts one."""


def same_words(first: str, second: str) -> bool:
    """Up to spacing, the first letter's case and a final full stop. "AbC!" and "abc" are two passwords."""
    return wording(first) == wording(second)


def wording(text: str) -> str:
    spaced = " ".join(text.split())
    spaced = spaced[:-1].rstrip() if spaced.endswith((".", "。")) else spaced
    return spaced[:1].lower() + spaced[1:]


def same_name(first: str, second: str) -> bool:
    """Up to spacing and letter case."""
    return first.casefold().split() == second.casefold().split()
