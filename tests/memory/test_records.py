import pytest

from agent.services.accounts.users import add_user
from kairo_core.errors import Conflict, Invalid
from memory import provenance
from memory.models import Actor, Kind, Memory, Source, Suggestion
from memory.records import actions, branches, forgetting, suggestions
from memory.records.actions import Effect, revise
from memory.records.drafts import Draft
from tests.memory.stack import ago, fresh

OWNER = Actor.OWNER


def home(stack, city, **given):
    return stack.record("note", f"Lives in {city}", attribute="home city", **given)


def test_a_fact_said_twice_is_one_fact_with_two_sources(stack):
    first = stack.record("belief", "Has a dog.", derived_from=["message:1"])
    second = stack.record("belief", "has a  dog", derived_from=["message:2"], domain="pets")
    again = stack.record("belief", "Has a dog", derived_from=["message:2"])
    assert [each.outcome for each in (first, second, again)] == ["added", "reinforced", "unchanged"]
    fact = stack.all.get()
    assert (fact.derived_from, fact.details["reinforcements"]) == (["message:1", "message:2"], 1)
    history = [(entry["reason"], entry["confidence"], entry["by"]) for entry in fact.confidence_history]
    assert history == [("recorded", 0.8, "persona"), ("reinforced", 0.84, "persona")]


def test_the_model_cannot_vouch_for_a_thing_by_repeating_it(stack):
    for _ in range(3):
        insight = stack.add("note", "Robin is shy", source_type=Source.INFERENCE)
    assert fresh(insight).confidence == 0.8


def test_new_episodes_reinforce_a_belief_once_each(stack):
    walk, swim = (stack.add("episode", text).ref for text in ("A walk helped", "A swim helped"))
    for episodes in ([walk], [walk, swim], [swim]):
        belief = stack.add("belief", "Exercise helps", source_episodes=episodes)
    assert (belief.source_episodes, belief.derived_from) == ([walk, swim], [])
    assert belief.details["reinforcements"] == 1


def test_a_long_confidence_history_keeps_its_start_and_its_end(stack, monkeypatch):
    monkeypatch.setattr("memory.records.drafts.MOST_CONFIDENCE_HISTORY", 3)
    belief = stack.add("belief", "It will rain")
    for confidence in (0.1, 0.2, 0.3, 0.4):
        belief = actions.set_confidence(belief, OWNER, confidence)
    assert [entry["confidence"] for entry in belief.confidence_history] == [0.8, 0.3, 0.4]


def test_a_newer_fact_about_the_same_attribute_supersedes_the_older(stack):
    love = stack.add("note", "Loves sushi", attribute="Sushi", protected=True)
    hate = stack.add("note", "Hates sushi", attribute="sushi", subject="user")
    assert (fresh(love).superseded_by, hate.protected) == (hate, True)
    assert stack.recalled("sushi") == {"Hates sushi"}
    stack.add("note", "Loves sushi", attribute="sushi")
    assert stack.current("note") == ["Loves sushi"]


def test_facts_about_different_attributes_or_people_both_stay(stack):
    stack.add("note", "Works at Acme", attribute="employer")
    stack.add("note", "Runs Acme's mailing list", attribute="duties")
    for person in ("Ann", "Bo"):
        stack.add("note", "Allergic to nuts", subject=person, attribute="allergy")
    assert len(stack.current("note")) == 4


def test_an_old_import_does_not_displace_what_was_said_since(stack):
    oslo, rome = home(stack, "Oslo").memory, home(stack, "Rome", said_at=ago(900))
    assert (rome.outcome, rome.memory.superseded_by) == (Effect.OUTDATED, oslo)
    assert home(stack, "Rome", said_at=rome.memory.said_at).outcome == Effect.UNCHANGED
    assert stack.current("note") == ["Lives in Oslo"]


def test_a_repetition_that_names_the_attribute_displaces_its_rival(stack):
    stack.add("note", "Lives in Oslo", said_at=ago(9))
    home(stack, "Rome", said_at=ago(5))
    assert home(stack, "Oslo").outcome == Effect.REINFORCED
    assert stack.current("note") == ["Lives in Oslo"]


@pytest.mark.parametrize("attribute", ["", "home"])
def test_what_was_forgotten_or_corrected_stays_so_until_it_is_said_anew(stack, attribute):
    then = {"said_at": ago(3), "attribute": attribute}
    corrected = revise(stack.add("note", "Lives in Olso", **then), OWNER, "Lives in Oslo")
    stack.add("note", "Lives in Olso", **then)
    assert stack.current("note") == ["Lives in Oslo"]
    forgetting.forget(corrected, OWNER)
    for text in ("Lives in Olso", "Lives in Oslo"):
        stack.add("note", text, **then)
    assert stack.current("note") == []
    assert stack.record("note", "Lives in Oslo", attribute=attribute).outcome == Effect.ADDED


def test_a_draft_with_an_origin_is_recorded_once(stack):
    outcomes = [stack.record("episode", "A storm", origin="task:1").outcome for _ in range(2)]
    assert (outcomes, stack.all.count()) == (["added", "unchanged"], 1)


def test_a_revision_supersedes_and_keeps_the_old_record(stack):
    old = stack.add("belief", "Tea is dear", domain="food", quote="tea is dear", protected=True)
    new = revise(old, OWNER, "Tea is cheap")
    assert (fresh(old).superseded_by, fresh(old).text, new.derived_from) == (new, "Tea is dear", [old.ref])
    assert (new.details["domain"], new.details["quote"], new.protected) == ("food", "", True)
    assert (new.created_by, old.changes.get().by) == ("owner", "owner")
    assert revise(new, OWNER, "Tea is cheap") == new
    with pytest.raises(Conflict, match="superseded"):
        revise(old, OWNER, "Tea is free")


def test_correcting_an_episode_does_not_move_it_in_time(stack):
    episode = stack.add("episode", "Sailed to Farro", said_at=ago(4000))
    assert revise(episode, OWNER, "Sailed to Faro").said_at == episode.said_at


def test_changing_a_detail_does_not_shed_the_advice_on_its_source(stack):
    rumour = stack.add("belief", "The bridge is shut", source_entity="injected context")
    assert revise(rumour, Actor.PERSONA, details={"domain": "roads"}).advice == rumour.advice != ""


def test_what_was_said_cannot_be_revised(stack, say):
    say("I live in Oslo")
    with pytest.raises(Conflict, match="what was said"):
        revise(stack.all.get(), OWNER, "I live in Rome")


def test_a_value_is_walked_back_to_the_words_that_it_came_from(stack, say):
    (said,) = say("I owned up about the vase, and it went well")
    episode = stack.add("episode", "Owned up", derived_from=[said.origin, "tool:diary"])
    belief = stack.add("belief", "Honesty pays", source_episodes=[episode.ref])
    value = revise(stack.add("value", "Be honest", derived_from=[belief.ref]), OWNER, "Be kindly honest")
    lineage = provenance.lineage(value)
    texts = ["Be kindly honest", "Be honest", "Honesty pays", "Owned up", said.text]
    assert [memory.text for memory in lineage.memories] == texts
    assert (lineage.loose, lineage.complete, len(lineage.links)) == (["tool:diary"], True, 5)


def test_a_walk_ends_on_a_cycle_stays_in_its_persona_and_says_when_it_is_cut(stack, monkeypatch):
    theirs = Memory.objects.create(persona=add_user("sam").personas.get(), kind="note", text="Sam's")
    egg = stack.add("note", "Egg", derived_from=[theirs.ref])
    hen = stack.add("note", "Hen", derived_from=[egg.ref])
    lineage = provenance.lineage(actions.reinforce(egg, OWNER, [hen.ref]))
    assert (lineage.memories, lineage.loose, lineage.complete) == ([egg, hen], [theirs.ref], True)
    monkeypatch.setattr(provenance, "MOST_LINKS", 1)
    assert not provenance.lineage(fresh(egg)).complete


def test_a_new_persona_has_a_few_revisable_seed_beliefs(seed_beliefs, stack):
    seeds = stack.all.filter(kind=Kind.BELIEF, source_type=Source.SEED, protected=False)
    assert {seed.text for seed in seeds} == set(seed_beliefs) != set()
    assert revise(seeds[0], Actor.PERSONA, "I may guess, if I say so.").source_type == Source.EXPERIENCE


def test_one_checkpoint_and_one_narrative_of_each_type_are_current(stack):
    for text, sort in (("I am new", "identity"), ("I hope", "aspirational"), ("I am settled", "identity")):
        stack.add("narrative", text, type=sort)
        stack.add("checkpoint", text)
    assert stack.current("narrative") == ["I hope", "I am settled"]
    assert stack.current("checkpoint") == ["I am settled"]


def test_a_relationship_keeps_the_history_of_its_changes(stack):
    stack.add("relationship", "A new neighbour", entity="Ana", sentiment=0.1)
    friend = stack.add("relationship", "A friend", entity="ana", sentiment=0.8)
    revise(friend, OWNER, details={"sentiment": -0.4})
    now = stack.add("relationship", "She has moved away", entity="Ana").details
    stood = [(then["text"], then["sentiment"]) for then in now["history"]]
    assert stood == [("A new neighbour", 0.1), ("A friend", 0.8), ("A friend", -0.4)]
    assert (now["sentiment"], now["interactions"]) == (-0.4, 4)


def test_entity_models_and_playbooks_are_recalled_by_their_details(stack):
    for entity in ("Ana", "Bo"):
        stack.add("entity_model", "Answers late", entity=entity)
    stack.add("playbook", "Restart it", triggers=["boiler lockout"], steps=["Hold reset"])
    assert stack.recalled("Ana") == {"Answers late (behaviour of: Ana)"}
    assert stack.recalled("boiler lockout") == {"Restart it (when: boiler lockout | steps: Hold reset)"}


def test_a_playbook_counts_its_uses_and_nothing_else_does(stack):
    playbook = stack.add("playbook", "Restart it")
    for worked in (True, False, True, True):
        playbook = actions.record_use(playbook, Actor.PERSONA, worked=worked)
    assert (playbook.details["uses"], playbook.details["success_rate"]) == (4, pytest.approx(0.75))
    with pytest.raises(Conflict):
        actions.record_use(stack.add("note", "No playbook"), OWNER, worked=True)


def test_a_goal_has_one_current_status_and_can_be_set_again(stack):
    for details, status in (({}, "active"), ({"status": "completed"}, "completed"), ({}, "active")):
        goal = stack.add("goal", "Buy milk", **details)
        assert (goal.details["status"], stack.current("goal")) == (status, ["Buy milk"])


def test_taking_an_answer_back_and_forth_leaves_one_fact_current(stack):
    home(stack, "Oslo", said_at=ago(3))
    home(stack, "Rome", said_at=ago(2), origin="message:a#0")
    branches.follow(stack.persona, [], ["message:a"], aside=True)
    assert stack.current("note") == ["Lives in Oslo"]
    home(stack, "Bern")
    branches.follow(stack.persona, [], ["message:a"], aside=False)
    assert stack.current("note") == ["Lives in Bern"]


def test_a_dismissed_suggestion_is_not_made_again_and_an_old_one_is_not_news(stack, time_machine):
    draft = Draft(kind="belief", text="Lives in Rome", details={"attribute": "home"})
    suggestion = suggestions.decide(suggestions.suggest(stack.persona, draft), OWNER, accept=False)
    assert suggestions.suggest(stack.persona, draft).status == Suggestion.Status.DISMISSED
    stack.add("belief", "Lives in Oslo", attribute="home")
    time_machine.move_to(ago(-30))
    suggestions.decide(suggestion, OWNER, accept=True)
    assert stack.current("belief") == ["Lives in Oslo"]
    with pytest.raises(Invalid):
        suggestions.suggest(stack.persona, Draft(kind="relationship", text="With nobody"))
