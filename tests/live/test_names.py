"""Real lookups of the operator's names, by explain and by the verification, with real CoreDNS."""

import json

from tests.live.doubles import CLUSTER_DNS
from tests.live.world import FORMER_UPSTREAM, OUTSIDE_NAME

ONLY_AT_THE_HUB = "etcd.lab.test"


def test_explain_sets_the_real_answer_beside_the_predicted_one(world):
    def explained(name):
        output = world.play("explain", noloop_name=name, noloop_probe=True).output
        return " ".join(output.split()), json.loads((world.ansible.output_dir / "explain.json").read_text())["probed"]

    world.install_dns()
    world.w2.write("/etc/resolv.conf", f"nameserver {FORMER_UPSTREAM}\nsearch lab.test\n")
    before = world.state()
    text, (plain, searching) = explained("keystone")
    assert (plain["hosts"], plain["result"]["status"], plain["as_predicted"]) == (["cp", "w1"], "nxdomain", True)
    searched = [f"keystone.{domain}cluster.local" for domain in ("default.svc.", "svc.", "")]
    assert [query["name"] for query in searching["queries"]] == [*searched, OUTSIDE_NAME]
    assert f"from w2, {CLUSTER_DNS} answers {OUTSIDE_NAME} with 198.18.0.50, which is NOT what was predicted" in text
    assert world.state() == before


def test_only_an_expected_name_that_resolved_before_undoes_a_change(world):
    world.install_dns()
    before = world.state()
    moved = {"upstream_dns_servers": [FORMER_UPSTREAM], "noloop_probe": False, "noloop_timeout": 10, "passes": False}
    output = world.play("cluster", noloop_expect=[f"{ONLY_AT_THE_HUB}."], **moved).output
    assert f"{CLUSTER_DNS} says that there is no {ONLY_AT_THE_HUB}" in output and "The change was undone" in output
    assert world.state() == before

    names = ["never.lab.test.", {"name": ONLY_AT_THE_HUB, "from": "node/w2"}]
    output = world.play("cluster", noloop_expect=names, **moved).output
    assert "there is no never.lab.test" in output and "The change was kept" in output
    assert f"{ONLY_AT_THE_HUB} from node/w2, asked from w2: " in output and "with 198.18.1.1" in output
    assert world.statuses()["cluster"] == "applied"
