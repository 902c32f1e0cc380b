"""A memory's provenance and a self-model artifact, each as a graph."""

from collections.abc import Iterator, Mapping

from django.http import HttpRequest, HttpResponse
from django.utils.http import urlencode

from agent.calls.receipts import receipt_holds
from agent.interfaces.console.layout import Edge, Node, drawn
from agent.interfaces.console.pages import page, show, url_of, visible
from agent.models import Artifact, Message
from kairo_core.console.columns import cut, list_url
from memory.models import Memory
from memory.provenance import lineage

MOST_RECEIPTS = 20
# An artifact names a row by one of these letters and its `seq`.
ROWS = {"e": "event", "d": "delta", "c": "call"}


@page
def provenance(request: HttpRequest, pk: int) -> HttpResponse:
    memory = visible(request, Memory.objects.select_related("persona__owner"), pk)
    traced = lineage(memory)
    nodes = {
        each.ref: Node(cut(each), _standing(each), url_of("provenance", each.pk)) for each in traced.memories
    }
    edges = [Edge(link.source, "is a source of", link.child) for link in traced.links]
    edges += [Edge(each.origin, "was copied to", each.ref) for each in traced.memories if each.origin]
    for edge in edges:
        nodes.setdefault(edge.source, _outside(edge.source))
    return show(
        request,
        "provenance",
        "Provenance of a memory",
        persona=memory.persona,
        memory=memory,
        graph=drawn(nodes, edges),
        is_complete=traced.complete,
    )


@page
def artifact(request: HttpRequest, pk: int) -> HttpResponse:
    found = visible(request, Artifact.objects.select_related("persona__owner", "turn"), pk)
    timeline, content = url_of("timeline", found.turn_id), found.content
    nodes = {
        name: Node(label.replace("_", " "), ROWS.get(name[0], "row"), f"{timeline}#seq-{name[1:]}")
        for name, label in sorted(content["nodes"].items(), key=lambda node: int(node[0][1:]))
    }
    edges = [
        Edge(source, relation.replace("_", " "), target) for source, relation, target in content["edges"]
    ]
    receipts = found.exposures.select_related("call").order_by("-seq")[:MOST_RECEIPTS]
    return show(
        request,
        "artifact",
        f"Self-model artifact of {found.turn}",
        persona=found.persona,
        artifact=found,
        graph=drawn(nodes, edges, list(_after_calls(nodes))),
        shown=found.shown and Artifact.objects.filter(persona=found.persona, uid=found.shown).first(),
        receipts=[(receipt, receipt_holds(receipt)) for receipt in receipts],
    )


def _after_calls(nodes: Mapping[str, Node]) -> Iterator[Edge]:
    """What followed a call in the chain stands to its right."""
    latest = None
    for name, node in nodes.items():
        if latest:
            yield Edge(latest, "came before", name)
        latest = name if node.kind == "call" else latest


def _standing(memory: Memory) -> str:
    return "memory" if memory.is_current else "forgotten or superseded memory"


def _outside(ref: str) -> Node:
    if ref.startswith("message:"):
        return Node(ref, "message", f"{list_url(Message)}?{urlencode({'q': ref})}")
    return Node(cut(ref), "other source")
