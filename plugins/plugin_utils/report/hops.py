"""Hops and the steps of cycles, as the outputs have them."""

from ..model.hops import Hop, Link
from ..model.messages import message
from .sentences import render


def hop_json(hop: Hop) -> dict[str, str]:
    return {
        "who": render(hop.actor.name),
        "says": render(hop.says),
        "source": "; ".join(map(render, hop.sources)),
        "decision": hop.decision.value,
    }


def link_json(link: Link) -> dict[str, str]:
    return {"who": render(link.who), "does": render(link.does)}


def hop_sentence(hop: Hop) -> str:
    return render(message("explain.hop", who=hop.actor.name, says=hop.says))
