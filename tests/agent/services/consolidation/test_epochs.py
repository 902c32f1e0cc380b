from datetime import UTC, datetime

from agent.models import Job
from agent.services.accounts.users import add_user, set_time_zone
from agent.services.deliveries.worker import drain
from agent.services.memories.decisions import forget_memory, revise_memory
from agent.services.memories.reflection import reflection
from agent.services.tools import Arguments, Caller
from memory.models import Actor, Epoch, Memory, Suggestion
from memory.records.actions import reinforce
from tests.agent.services.consolidation.minding import ago, finds, hear, held, keep, run_jobs
from tests.chatting import client_of
from tests.model_server import calls, says

OWN = "/api/v1/personas/kairo/"


def test_closing_an_epoch_takes_its_six_steps(reflecting, idle_chat, persona):
    belief = keep(persona, "belief", "Slow is sure.", ago(200))
    for day in range(5):
        episode = keep(persona, "episode", "Sowed.", ago(day), domain="garden", tags=["outdoors"])
    for evidence in (episode, *(keep(persona, "episode", "Shipped.", domain="work") for _ in range(2))):
        reinforce(belief, Actor.PERSONA, [evidence.ref])
    faint = keep(persona, "note", "The bus was late.", ago(250))
    Memory.objects.update(processed_at=ago(0))
    epoch = idle_chat.post("~/epochs/", name="The allotment", started_at=ago(300).isoformat())

    reflecting.script(finds(text="We gardened."), finds(text="I am patient.", themes=[], tensions=["speed"]))
    closed = idle_chat.post(f"epochs/{epoch['id']}/close/")
    run_jobs()

    steps = {part["name"]: [m["id"] for m in part["memories"]] for part in closed["review"]["sections"]}
    assert idle_chat.get(f"epochs/{epoch['id']}/")["summary"] == "We gardened."
    assert closed["epoch"]["snapshot"] == {
        "belief": [str(belief.uid)],
        "relationship": [],
        "goal": [],
        "drive": [],
    }
    assert Suggestion.objects.get(action="add").draft["details"]["tensions"] == ["speed"]
    assert (steps["lasting_beliefs"], len(steps["emerging_drive"])) == ([str(belief.uid)], 5)
    assert Suggestion.objects.get(action="forget").target == faint
    assert held(persona, "note") == [faint.text]


def test_epochs_do_not_overlap_and_belong_to_their_owner(persona, api):
    first = api.post(f"{OWN}epochs/", {"name": "One"}).json()
    close = f"/api/v1/epochs/{first['id']}/close/"
    assert api.post(f"{OWN}epochs/", {"name": "Two"}).status_code == 409
    assert client_of(add_user("sam")).post(close).status_code == 404
    assert api.post(close, {"summary": "Brief."}).json()["epoch"]["summary"] == "Brief."
    assert api.post(close).status_code == 409
    for wrong in (
        {"name": " "},
        {"name": "Two", "started_at": ago(9)},
        {"name": "Two", "started_at": ago(-9)},
    ):
        assert api.post(f"{OWN}epochs/", wrong).status_code == 400
    second = api.post(f"{OWN}epochs/", {"name": "Two"}).json()
    assert (second["number"], second["summary"]) == (2, None)

    # Each keeps its own summary, though their dates are the same, and in any time zone.
    api.post(f"/api/v1/epochs/{second['id']}/close/", {"summary": "Briefer."})
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):
        set_time_zone(persona.owner, zone)
        assert [epoch["summary"] for epoch in api.get(f"{OWN}epochs/").json()["results"]] == [
            "Brief.",
            "Briefer.",
        ]


def test_shifted_beliefs_suggest_a_boundary_and_declare_none(persona, api):
    beliefs = [keep(persona, "belief", f"Belief {number}.") for number in range(3)]
    forget_memory(beliefs[0])
    revise_memory(beliefs[1], "Otherwise.")
    assert not api.get(f"{OWN}epochs/boundary/").json()["suggested"]
    revise_memory(beliefs[2], "Differently.")
    shift = api.get(f"{OWN}epochs/boundary/").json()
    assert (shift["suggested"], len(shift["given_up"]), Epoch.objects.count()) == (True, 2, 0)


def test_periods_follow_the_owners_calendar_and_a_forgotten_summary_is_not_due_again(user, persona, api):
    set_time_zone(user, "Asia/Tokyo")
    keep(persona, "episode", "Saw the year in.", datetime(2019, 12, 31, 16, tzinfo=UTC), valence=0.5)

    def due():
        return [
            (period["scope"], period["start"]) for period in api.get(f"{OWN}summaries/due/").json()["results"]
        ][:3]

    assert due() == [(scope, "2020-01-01") for scope in ("month", "quarter", "year")]
    assert "episode 2020-01-01" in reflection(Caller(persona), Arguments())
    january = {"scope": "month", "day": "2020-01-20"}
    assert api.get(f"{OWN}summaries/scaffold/", january).json()["figures"] == {
        "episodes": 1,
        "mean_valence": 0.5,
    }
    for text in ("First try.", "Second try."):
        assert api.post(f"{OWN}summaries/", {**january, "text": text}).status_code == 201
    assert held(persona, "summary") == ["Second try."]
    forget_memory(Memory.objects.get(text="Second try."))
    assert due()[0][0] == "quarter"
    assert api.get(f"{OWN}summaries/scaffold/", {"scope": "decade", "day": "9999-12-31"}).status_code == 200


def test_a_summary_with_an_invented_name_is_a_failure_and_is_not_kept(reflecting, idle_chat, persona):
    keep(persona, "episode", "Fixed the gate.")
    reflecting.script(finds(text="I fixed the gate with John Doe."))
    idle_chat.post("~/summaries/", scope="year", day=str(ago(0).date()))
    run_jobs()
    assert (Job.objects.get().status, held(persona, "summary")) == ("failed", [])


def test_the_persona_reflects_and_keeps_its_own_epochs_through_its_tools(reflecting, idle_chat, persona):
    def tend(action, **arguments):
        return calls("tend_memory", action=action, arguments=arguments)

    keep(persona, "episode", "Mended the fence.", datetime(2020, 1, 5, tzinfo=UTC))
    month = {"scope": "month", "day": "2020-01-01"}
    looks = [calls("review_memory", at=at) for at in ("reflection", "narrative", "unsummarised")]
    idle_chat.say("Look back.", *looks, calls("review_memory", at="period", arguments=month), says("Seen."))
    assert ["Mended the fence." in result for result in idle_chat.tool_results] == [True, True, False, True]

    steps = [tend("declare_epoch", name="Fences"), tend("close_epoch", summary="Short."), tend("process")]
    idle_chat.say("Tidy up.", *steps, tend("summarise", **month, text="A fence."), says("Done."))
    assert not Epoch.objects.exists()
    drain()
    assert Epoch.objects.values_list("declared_by", "closed_by").get() == ("persona", "persona")
    assert held(persona, "summary") == ["A fence.", "Short."]
    idle_chat.say("And now?", calls("review_memory", at="epochs"), says("Seen."))
    assert "1 closed" in idle_chat.tool_results[0]


def test_the_console_starts_each_kind_of_work(reflecting, client, user, persona):
    user.is_staff = True
    user.save()
    client.force_login(user)
    keep(persona, "episode", "<b>Mended</b> the fence.")
    hear(persona, "Old words", imported=True)
    jobs, eras, mine = "/admin/agent/job/", "/admin/memory/epoch/", {"persona": persona.pk}
    assert "&lt;b&gt;Mended" in client.post(f"{jobs}promote/", mine).text
    assert "1 imported messages would go to scripted" in client.get(f"{jobs}imported/").text
    client.post(f"{jobs}imported/", {"estimate": f"{persona.pk}:1"})
    client.post(f"{jobs}process/", mine)
    client.post(f"{jobs}summarise/", {**mine, "scope": "year", "day": "2020-01-01"})
    client.post(f"{jobs}narrate/", {**mine, "kind": "aspirational"})
    assert Job.objects.values("kind").distinct().count() == 4
    assert "0 / 0 / 0" in client.get(jobs).text

    client.post(f"{eras}declare/", {**mine, "name": "Fences"})
    chosen = {"_selected_action": Epoch.objects.get().pk}
    assert "Fences" in client.post(eras, {**chosen, "action": "review"}).text
    client.post(eras, {**chosen, "action": "close", "decided": "", "summary": "Over."})
    assert held(persona, "summary") == ["Over."]
