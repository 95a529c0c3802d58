"""The audit, `explain` and the printed advice agree, on generated clusters."""

import json

import yaml
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from plugins.plugin_utils import api
from plugins.plugin_utils.model import advice
from plugins.plugin_utils.planner.advice import applied
from plugins.plugin_utils.report import explanation
from tests.properties.test_plans import BAD, GOOD, hosts, laid_out, quick

KEYSTONE, OCCM = "keystone.lab.example", "kube-system/openstack-cloud-controller-manager"
ANSWERED = {"service", "static", "upstream"}
KUBERNETES = "kubernetes cluster.local in-addr.arpa"
EXTRAS = [
    "hosts {\n192.0.2.80 nas.lab.example\nfallthrough\n}",
    "hosts {\n192.0.2.80 nas.lab.example\n}",
    "rewrite name git.lab.example kubernetes.default.svc.cluster.local",
    'template IN A lab.example {\nanswer "{{ .Name }} 60 IN A 192.0.2.50"\n}',
]
CACHE = "{0}:53 {{\nbind 169.254.25.10{1}\nforward . {2}\n}}\n"
SOUND_HOST = {"is": ["debian", "plain", "kubeadm"], "cluster_dns": "10.96.0.10"}
generated = settings(quick, max_examples=120, phases=[Phase.explicit, Phase.generate])


def mostly(usual, others):
    return st.integers(0, 3).flatmap(lambda roll: others if roll == 3 else st.just(usual))


@st.composite
def forwards(draw):
    others = st.lists(st.sampled_from([*GOOD, *BAD, "127.0.0.1:5301"]), min_size=1, max_size=2, unique=True)
    option = draw(mostly("", st.sampled_from([" {\npolicy sequential\n}", " {\nexcept lab.example\n}"])))
    return f"forward . {' '.join(draw(mostly(['/etc/resolv.conf'], others)))}{option}"


@st.composite
def corefiles(draw):
    lines = [
        draw(mostly("", st.sampled_from(EXTRAS))),
        draw(mostly(KUBERNETES, st.sampled_from([KUBERNETES, "", "kubernetes k8s.example"]))),
        draw(mostly("", st.just("cache"))) if draw(st.integers(0, 11)) == 11 else draw(forwards()),
    ]
    blocks = {".:53": "\n".join(["errors", *lines])}
    blocks |= {key: draw(forwards()) for key in ("lab.example:53", ".:5301") if draw(mostly(False, st.just(True)))}
    return "".join(f"{key} {{\n{body}\n}}\n" for key, body in blocks.items())


@st.composite
def nodes(draw):
    zone = f"/lab.example/{draw(st.sampled_from(['10.96.0.10', '203.0.113.53']))}"
    with_resolver = {"is": ["debian", "dnsmasq", "kubeadm"], "dns": [zone, GOOD[0]], "cluster_dns": "10.96.0.10"}
    own_address = with_resolver | {"files": {"/etc/resolv.conf": "nameserver 192.0.2.11\n"}}
    return draw(st.just(SOUND_HOST) | st.just(own_address) | mostly(SOUND_HOST, hosts("kubeadm")))


@st.composite
def clusters(draw):
    manifests = [{"object": "coredns", "corefile": draw(corefiles())}]
    if draw(st.booleans()):
        policy = draw(st.sampled_from(["Default", "ClusterFirstWithHostNet"]))
        keystone = draw(mostly(KEYSTONE, st.just("kubernetes.default.svc")))
        manifests.append({"object": "occm", "auth_url": f"https://{keystone}:5000/v3", "dns_policy": policy})
    if draw(mostly(False, st.just(True))):
        binds = draw(st.sampled_from(["", " 10.96.0.10"]))
        zones = {"cluster.local": "__PILLAR__CLUSTER__DNS__", ".": draw(st.sampled_from(["10.96.0.10", GOOD[0]]))}
        text = "".join(CACHE.format(zone, binds, to) for zone, to in list(zones.items())[draw(mostly(0, st.just(1))) :])
        manifests.append({"object": "node-cache", "corefile": text})
    expected = draw(mostly([], st.just([{"name": "kubernetes.default", "from": "pod"}, "db.lab.example"])))
    fleet = {name: draw(nodes()) for name in ["cp1", "w1"][: draw(st.integers(1, 2))]}
    return {"hosts": fleet, "vars": {"noloop_installer": "kubeadm", "noloop_expect": expected}, "manifests": manifests}


def explained(result, name, client, record_type=""):
    found = explanation.explain(result, name, client, record_type)
    return json.loads(json.dumps(explanation.document(found)))


def plot(steps):
    """`explain` tells paths as one that differ only in the node of the CoreDNS pod."""
    return [(step["who"], "" if step["decision"] == "network.hands-over" else step["says"]) for step in steps]


@generated
@given(clusters())
def test_explain_prints_the_path_of_each_error_and_no_failure_in_a_clean_cluster(case):
    with laid_out(case) as fleet:
        audit, again = (api.check(fleet.inputs()) for _ in range(2))  # `explain` is a run of its own
    for finding in (found for found in audit.report["findings"] if found["severity"] == "error" and found["path"]):
        asked = finding["explain"]
        told = explained(again.result, asked["name"], asked["from"], asked["type"])
        assert plot(finding["path"]) in [plot(path["steps"]) for path in told["paths"] + told["hidden_paths"]], finding
    if audit.report["verdict"] != "clean":
        return
    questions = [
        ("kubernetes.default", "pod", "now", {"service"}),
        ("kubernetes.default.svc.cluster.local.", "pod", "now", {"service"}),
        ("example.org.", "pod", "now", {"upstream"}),
        ("example.org.", "node", "cold-start", ANSWERED),
    ]
    if KEYSTONE in str(case["manifests"]):
        questions.append((KEYSTONE, OCCM, "cold-start", ANSWERED))
    for name, client, moment, wanted in questions:
        paths = [path for path in explained(again.result, name, client)["paths"] if path["moment"] == moment]
        assert {path["end"] for path in paths if not path["fallback"] or path["end"] == "loop"} <= wanted, (name, paths)
        assert paths


def make_edit(fleet, edit, state):
    """As the operator would: in the manifests and the nodes' files, which the next audit reads afresh."""
    if isinstance(edit, advice.SetKubelets):
        for node in applied(edit, state).hosts:
            path = fleet.root(node.name) / "var/lib/kubelet/config.yaml"
            if path.exists():
                settings = {"clusterDNS": list(node.setup.cluster_dns), "clusterDomain": node.setup.domain}
                path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | settings))
        return
    objects = [found for text in fleet.manifests for found in yaml.safe_load_all(text)]
    corefiles = {server.key: server.text for server in applied(edit, state).servers}
    for found in objects:
        key = f"{found['metadata']['namespace']}/{found['metadata']['name']}"
        if found["kind"] == "ConfigMap":
            found["data"]["Corefile"] = corefiles[key]
        elif isinstance(edit, advice.SetDnsPolicy) and key == edit.workload:
            found["spec"]["template"]["spec"]["dnsPolicy"] = edit.policy
        elif isinstance(edit, advice.PinName) and key == edit.workload:
            found["spec"]["template"]["spec"]["hostAliases"] = [{"ip": edit.address, "hostnames": [edit.name]}]
    fleet.use_manifests(objects)


def with_occm(host):
    occm = {"object": "occm", "auth_url": f"https://{KEYSTONE}:5000/v3", "dns_policy": "ClusterFirstWithHostNet"}
    corefile = {"object": "coredns", "corefile": f".:53 {{\n{KUBERNETES}\nforward . {GOOD[0]}\n}}\n"}
    return {"hosts": {"cp1": host}, "manifests": [corefile, occm]}


SENDS_KEYSTONE_BACK = {
    "is": ["debian", "dnsmasq", "kubeadm"],
    "dns": ["/lab.example/10.96.0.10", GOOD[0]],
    "files": {"/etc/resolv.conf": "nameserver 192.0.2.11\n"},
}


@generated
@given(clusters())
@example(with_occm(SOUND_HOST))
@example(with_occm(SENDS_KEYSTONE_BACK))
def test_each_printed_edit_ends_its_fault_and_brings_no_new_error(case):
    with laid_out(case) as fleet:
        result, manifests = api.check(fleet.inputs()).result, fleet.manifests
        found = result.planning.found
        errors = {each for finding in result.errors for each in (finding.id, *finding.same_as)}
        for finding in (finding for finding in result.findings if finding.advice):
            make_edit(fleet, finding.advice[0].edit, found.installed.state)
            after = api.check(fleet.inputs()).result.planning.draft.first_verdict
            assert finding.id not in {later.id for _, later in after}, finding
            assert {later.id for _, later in after if later.fatal} <= errors, finding
            fleet.manifests = manifests
            for name, host in fleet.hosts.items():
                fleet.lay_out(name, host)


def test_dns_policy_default_is_advised_only_where_it_helps():
    fixes = []
    for host in (SOUND_HOST, SENDS_KEYSTONE_BACK):
        with laid_out(with_occm(host)) as fleet:
            findings = api.check(fleet.inputs()).report["findings"]
        fixes.append(" ".join(finding["fix"] for finding in findings if finding["code"] == "bootstrap-deadlock"))
    assert "dnsPolicy Default" in fixes[0] and "dnsPolicy Default" not in fixes[1]
