"""Scores the finding of contradictions on model-labelled pairs, and times the doctor on a large stack.

python -m benchmarks.doctor [--errors] [--beliefs N]
"""

import argparse
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.recall.scratch import start_django

PLANTED = ("The cellar pump is reliable.", "The cellar pump is unreliable.")


def score(path: Path, errors: bool) -> None:
    from memory.health.contradictions import contradictions

    lines = path.read_text().splitlines()
    for label, name in (("+", "contradictions"), ("-", "compatible pairs")):
        pairs = [line[2:] for line in lines if line.startswith(label)]
        reported = {pair: bool(contradictions(enumerate(pair.split(" | ")))) for pair in pairs}
        print(f"{path.name}: reports {sum(reported.values())} of {len(pairs)} {name}")
        for pair in pairs if errors else ():
            if reported[pair] != (label == "+"):
                print(f"  {pair}")


def time_on(count: int) -> None:
    """Every memory is a belief, a fifth of them denials, from few words: the worst case."""
    from django.utils import timezone

    from agent.maintenance.doctor.checkups import check_up
    from agent.services.accounts.users import add_user
    from kairo_core.db.batches import batched
    from memory.models import Actor, Kind
    from memory.records.drafts import Draft
    from memory.records.writer import writing

    persona, chance = add_user("bench").personas.get(), random.Random(1)
    words = ["".join(chance.choices("bdfgklmnprtv", k=6)) for _ in range(2000)]
    texts = [" ".join(chance.sample(words, 8)) + (" never" if n % 5 == 0 else "") for n in range(count - 2)]
    cited: list[str] = []
    for batch in batched([PLANTED[0], *texts, PLANTED[1]], 2000):
        drafts = [
            Draft(kind=Kind.BELIEF, text=text, derived_from=cited[n : n + 1]) for n, text in enumerate(batch)
        ]
        memories = [draft.as_memory(Actor.OWNER, timezone.now()) for draft in drafts]
        with writing(persona, Actor.OWNER) as writer:
            writer.add(memories)
        cited = [memory.ref for memory in memories]
    started = time.process_time()
    counts = {found["check"]: found["count"] for found in check_up(persona).findings}
    print(
        f"{count:,} beliefs: {time.process_time() - started:.1f} s of CPU. "
        f"Contradictions planted: 1, reported: {counts['contradictory_beliefs']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.doctor", description=__doc__)
    parser.add_argument("--errors", action="store_true", help="print each pair that it gets wrong")
    parser.add_argument("--beliefs", type=int, default=0, help="also time a stack of this many")
    arguments = parser.parse_args()
    with TemporaryDirectory() as home:
        start_django(home, migrate=bool(arguments.beliefs))
        for path in sorted(Path(__file__).parent.glob("*.txt")):
            score(path, arguments.errors)
        if arguments.beliefs:
            time_on(arguments.beliefs)


if __name__ == "__main__":
    main()
