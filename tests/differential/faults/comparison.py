"""Run one cluster, audit it with the product's own probes, and compare the report with the fault."""

import random
from collections import Counter

from tests.cases import product
from tests.differential.faults import faults
from tests.differential.faults.cluster import generate

MISSED, FALSE_ALARM, WRONG_HOP = "broken and called clean", "healthy with an error", "findings at a wrong hop"


def run_one(stage, seed, number):
    chance = random.Random(f"{seed}-{number}")
    cluster = generate(chance)
    fault = chance.choice(faults.HARMLESS if chance.random() < 0.25 else faults.possible_in(cluster))
    return run(stage, cluster, fault, chance)


def run(stage, cluster, fault, chance):
    """Returns counts, and a text that tells what happened."""
    stage.start(cluster)
    place = fault(stage, chance)
    report = product.audit(stage.probed(stage.inputs())).report
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    causes = {cause["finding"]: cause for cause in report["measured"]["causes"]}
    counts = Counter({"broken" if place else "healthy": 1, "findings": len(errors)})
    counts[MISSED] = int(bool(place) and report["verdict"] != "errors")
    counts[FALSE_ALARM] = int(not place and report["verdict"] != "clean")
    counts[WRONG_HOP] = sum(not (place and _names(causes.get(error["id"]), place)) for error in errors)
    counts["with several findings"] = int(len(errors) > 1)
    counts["probes not run"] = sum(entry["probes"] for entry in report["measured"]["not_run"])
    told = [f"{fault.__name__} at {place}", str(cluster), *(finding["message"] for finding in report["findings"])]
    return +counts, "\n  ".join(told)


def _names(cause, place):
    """The hop must be right, and so must the servers or the nodes."""
    if cause is None:
        return False
    if cause["kind"] in ("overlay", "pod-network"):
        return place.hop == "network" and all(place.names.intersection(link) for link in cause["links"])
    named = {server["pod"] or server["address"] for server in cause["servers"]}
    senders = {sender for sender, _ in cause["links"]}
    return cause["hop"] == place.hop and (named if place.hop in ("dns-pod", "upstream") else senders) <= place.names
