import json

from tests.releases import RELEASES
from tests.releases.surface import breaches, surface


def test_what_any_release_offered_is_still_offered(db):
    now = surface()
    found = {
        folder.name: breaches(json.loads((folder / "surface.json").read_text()), now) for folder in RELEASES
    }
    assert found
    assert not any(found.values()), json.dumps(found, indent=1)


def test_a_surface_may_grow_but_not_shrink_or_ask_for_more():
    then = {"tool a": ["in:object", "in.x:string", "needs in.x", "in.y:string"], "tool b": []}
    grown = ["in:object", "in.x:string", "in.y:string", "in.z:object", "needs in.z.inner"]
    assert breaches(then, {"tool a": grown, "tool b": [], "tool c": ["needs in.x"]}) == []
    assert breaches(then, {"tool a": ["in:object", "in.x:integer", "in.y:string", "needs in.y"]}) == [
        "tool b is gone",
        "tool a has lost in.x:string",
        "tool a now needs in.y",
    ]
