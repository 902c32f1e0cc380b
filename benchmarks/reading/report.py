"""Prints, for each head and label, the share of its texts that get each label."""

from collections.abc import Sequence

import numpy as np

from benchmarks.reading.fit import features_of, fit
from benchmarks.reading.labelled import EXAMPLES, HELD_OUT, labelled
from memory.embedding import Embedder, get_embedder
from memory.profile.sentences import lasting_in
from memory.reading import Head, chances

FOLDS = 4


def report(names: Sequence[str], *, write: bool, errors: bool) -> None:
    embedder = get_embedder(await_download=True)
    for head in map(Head, names):
        if write or errors:
            _fit(head, embedder, write=write, errors=errors)
        texts, labels = zip(*labelled(HELD_OUT, head), strict=True)
        for title, reader in (("vectors", embedder), ("words alone", None)):
            read = [chances(head, text, reader) for text in texts]
            _print(f"{head}, held out, {title}", labels, [max(each, key=each.__getitem__) for each in read])
            if head is Head.LASTING:
                entries = [next(iter(lasting_in(text, reader).values()), "no entry") for text in texts]
                _print(f"the profile, held out, {title}", labels, entries)


def _fit(head: Head, embedder: Embedder, *, write: bool, errors: bool) -> None:
    texts, labels = zip(*labelled(EXAMPLES, head), strict=True)
    names, codes = np.unique(labels, return_inverse=True)
    fitted = {"labels": names}
    for kind, vectors in (("vectors", np.array([embedder.embed(text) for text in texts])), ("words", None)):
        features = features_of(texts, vectors)
        fitted[kind] = fit(features, codes).astype(np.float16)
        if errors:
            given, folds = np.empty_like(labels), np.arange(len(texts)) % FOLDS
            for fold in range(FOLDS):
                weights = fit(features[folds != fold], codes[folds != fold])
                given[folds == fold] = names[(features[folds == fold] @ weights).argmax(axis=1)]
            _print(f"{head}, cross-validated, {kind}", labels, given.tolist())
            if vectors is not None:
                for at in np.flatnonzero(given != np.array(labels)):
                    print(f"  {labels[at]} as {given[at]}: {texts[at]!r}")
    if write:
        np.savez_compressed(head.file, **fitted)


def _print(title: str, labels: Sequence[str], given: Sequence[str]) -> None:
    print(title)
    for label in dict.fromkeys(labels):
        got = [answer for wanted, answer in zip(labels, given, strict=True) if wanted == label]
        print(f"  {len(got)} {label}: " + ", ".join(f"{got.count(each)} {each}" for each in sorted(set(got))))
