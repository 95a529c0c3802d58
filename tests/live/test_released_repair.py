"""A repair that 0758a7f made in a cluster: the objects that it found, and those it wrote. Never record it anew."""

import json

from tests.live.world import HERE

STORED = json.loads((HERE / "released_repairs/cluster-0758a7f.json").read_text())


def by_name(items):
    return {f"{item['kind']} {item['metadata']['name']}": item for item in items}


def test_each_object_is_as_it_was_found_and_the_journal_is_gone(world, cluster):
    found, written = by_name(STORED["found"]), by_name(STORED["written"])
    for item in (found | written).values():
        world.plane.put(item)
    world.wait_for_pods("kube-dns", 1)
    world.wait_for_pods("occm", 3)
    assert len(cluster.on_cluster(undo="all")["inspect"]["patches"]) == len(written.keys() & found.keys()) > 1
    assert world.objects() == {name: (item.get("data"), item.get("spec")) for name, item in found.items()}
