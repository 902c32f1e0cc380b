from agent.services.memories.decisions import decide_suggestion, revise_memory
from memory.models import Actor, Memory, Suggestion
from memory.provenance import lineage
from memory.records.actions import reinforce
from tests.agent.services.consolidation.minding import ago, hear, held, keep

PATIENCE = "Waiting a day improves a decision."


def episodes(persona, count=3):
    return [
        keep(persona, "episode", f"Waited a day, and decision {n} with Marta improved.") for n in range(count)
    ]


def belief(sources=(1, 2, 3), **more):
    return {"sources": list(sources), "text": PATIENCE, "confidence": 0.7, **more}


def test_a_belief_needs_three_episodes_and_confidence_and_then_waits_for_a_decision(mind, persona):
    hear(persona, "I waited a day three times, and each decision was better.")
    happened = [{"messages": [1], "text": f"The user waited, time {n}."} for n in range(3)]
    found = [belief((1, 2, 2, 99)), belief(confidence=0.5), belief()]
    counts = mind.process({"episodes": happened}, {"beliefs": found})
    assert counts == {"messages": 1, "episodes": 3, "episodes_read": 3, "rejected": 2, "suggestions": 1}
    assert held(persona, "belief") == []

    accepted = decide_suggestion(Suggestion.objects.get(), accept=True).outcome
    assert len(accepted.source_episodes) == 3
    assert lineage(accepted).memories[-1].text.startswith("I waited a day")


def test_auto_writes_each_kind_but_not_what_was_dismissed(mind, persona):
    episodes(persona)
    mind.process({"beliefs": [belief()]})
    decide_suggestion(Suggestion.objects.get(), accept=False)
    episodes(persona)
    mind.auto = True
    answer = {
        "beliefs": [belief()],
        "goals": [{"sources": [1], "text": "Decide by spring.", "type": "commitment"}],
        "relationships": [{"sources": [2], "text": "A good adviser.", "entity": "Marta", "sentiment": 3}],
        "drives": [{"sources": [1, 2, 3], "text": "Deciding well.", "name": "care"}],
    }
    assert mind.process(answer) == {
        "episodes_read": 3,
        "known": 1,
        "goals": 1,
        "relationships": 1,
        "drives": 1,
    }
    assert f"leave it out: {PATIENCE}" in mind.prompts[-1]
    assert set(Suggestion.objects.values_list("decided_by", flat=True)) == {"owner", "system"}


def test_new_episodes_reinforce_a_belief_and_auto_leaves_the_owners_wording_alone(mind, persona):
    mind.auto = True
    own = revise_memory(keep(persona, "belief", "Decide fast."), "A decision should be made the same day.")
    episodes(persona)
    counts = mind.process({"supported": [{"belief": 4, "sources": [1]}], "beliefs": [belief(replaces=4)]})
    own.refresh_from_db()
    assert (counts["reinforced"], own.details["reinforcements"], own.is_current) == (1, 1, True)
    assert Suggestion.objects.values_list("action", "status", "target").get() == ("revise", "pending", own.pk)


def test_auto_does_not_reopen_a_goal_that_the_owner_completed(mind, persona):
    mind.auto = True
    done = keep(persona, "goal", "Decide by spring.", ago(400), Actor.OWNER, status="completed")
    episodes(persona)
    counts = mind.process({"goals": [{"sources": [1], "text": "Decide by spring."}]})
    done.refresh_from_db()
    assert (counts["suggestions"], done.is_current) == (1, True)


def test_only_an_old_reinforced_belief_of_several_domains_is_offered_as_a_value_and_only_once(mind, persona):
    def held_for(text, days, domains):
        memory = keep(persona, "belief", text, ago(days))
        for domain in domains:
            reinforce(memory, Actor.PERSONA, [keep(persona, "episode", "It held.", domain=domain).ref])

    held_for(PATIENCE, 200, ("work", "home", "work"))
    held_for("Too young.", 10, ("work", "home", "work"))
    held_for("Too narrow.", 200, ("work",) * 3)
    Memory.objects.filter(kind="episode").update(processed_at=ago(0))
    value = {"sources": [1], "text": "I give decisions time.", "name": "patience"}
    assert mind.process({"values": [value]}) == {"beliefs_read": 1, "suggestions": 1}
    assert (PATIENCE in mind.prompts[0], "Too" in mind.prompts[0], mind.process()) == (True, False, {})


def test_promote_shows_patterns_tensions_intensity_and_drives_with_no_model(persona, api):
    keep(persona, "belief", "Backups are worth the time.")
    keep(
        persona, "episode", "Restored a disk.", lessons=["Backups are worth it, with patience"], domain="work"
    )
    keep(persona, "episode", "Lost a day.", lessons=["Backups are not worth the time"], arousal=0.9)
    for day in range(5):
        keep(persona, "episode", "Sowed beans.", ago(day), lessons=["Patience"], domain="garden")

    def sections():
        shown = api.get("/api/v1/personas/kairo/promote/").json()
        assert shown["questions"]
        return {
            part["name"]: (part["heading"], [m["text"][:8] for m in part["memories"]])
            for part in shown["sections"]
        }

    found = sections()
    assert found["reinforcement"][1] == ["Backups ", "Restored"]
    assert found["contradiction"][1] == ["Backups ", "Lost a d"]
    assert found["high_arousal"][1] == ["Lost a d"]
    assert " in g" in found["pattern"][0]
    assert found["emerging_drive"][0].endswith("garden")
    keep(persona, "drive", "Growing things.", focus=["garden"])
    assert "emerging_drive" not in sections()
