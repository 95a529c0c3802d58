"""An id that a report shows accepts all that its finding stands for."""

from tests.cases.fleet import Fleet

ZONES = "".join(f"{zone} {{\n  forward . 10.96.0.10\n}}\n" for zone in ("a.example", "b.example"))
COREFILE = ".:53 {\n  kubernetes cluster.local\n  forward . 198.51.100.53\n}\n" + ZONES


def test_the_id_of_a_merged_finding_accepts_its_whole_cause(tmp_path):
    hosts = {"cp1": {"is": ["debian", "plain", "kubeadm"]}}
    case = {"hosts": hosts, "manifests": [{"object": "coredns", "corefile": COREFILE}]}
    (loop,) = Fleet(tmp_path / "first", case).in_process("audit").report["findings"]
    assert loop["same_as"]

    again = Fleet(tmp_path / "second", case | {"vars": {"noloop_accept": [loop["id"]]}}).in_process("audit")
    assert again.passed
    assert [(one["code"], one["accepted"]) for one in again.report["findings"]] == [("forward-loop", True)]
