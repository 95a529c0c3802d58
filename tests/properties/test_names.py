"""No plan breaks a name that resolved, unless the operator's own setting asks for that."""

from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.trace.clients.client import NODE, POD
from plugins.plugin_utils.trace.paths import ANSWERED
from plugins.plugin_utils.trace.trace import trace
from tests.properties.test_plans import BAD, GOOD, hosts, laid_out, quick

DOMAIN = "corp.example"
API = f"kubernetes.default.svc.{DOMAIN}"
# No outside server has these.
INSIDE = ["kubernetes", "kubernetes.default", f"{API}.", f"10-244-0-4.default.pod.{DOMAIN}."]
NAMES = [
    *INSIDE,
    "example.org.",
    *(f"{host}.{zone}." for host in ("git", "www", "old", "kubernetes.apps") for zone in (DOMAIN, "lab.example")),
]
RULES = [
    line
    for zone in (DOMAIN, "lab.example")
    for line in (
        f"rewrite name git.{zone} {API}",
        f"rewrite name old.{zone} example.org",
        f"rewrite name suffix .apps.{zone} .default.svc.{DOMAIN} answer auto",
        f'template IN A {zone} {{\nmatch ^www\nanswer "{{{{ .Name }}}} 60 IN A 192.0.2.50"\nfallthrough\n}}',
        f'template IN A old.{zone} {{\nanswer "{{{{ .Name }}}} 60 IN CNAME {API}."\n}}',
    )
]
HOSTS = [f"hosts {{\n192.0.2.7 www.{DOMAIN} git.lab.example\n{end}}}" for end in ("fallthrough\n", "")]
NODE_OF_DOMAIN = {"cluster_domain": DOMAIN, "cluster_dns": "10.96.0.10"}
SHADOWED = {"noloop_unshadow": True, "apiserver_loadbalancer_domain_name": f"api.{DOMAIN}"}
targets = st.just(["/etc/resolv.conf"]) | st.lists(st.sampled_from(GOOD + BAD), min_size=1, max_size=2, unique=True)


def block(key, lines):
    return "\n".join([f"{key} {{", *lines, "}\n"])


def case_of(nodes, text, variables):
    return {
        "hosts": {name: node | NODE_OF_DOMAIN for name, node in nodes.items()},
        "vars": {"dns_domain": DOMAIN, "noloop_installer": "kubeadm", **variables},
        "manifests": [{"object": "coredns", "corefile": text}],
    }


@st.composite
def clusters(draw):
    def lines():
        rules = draw(st.lists(st.sampled_from(RULES), max_size=3, unique=True))
        return [*rules, *draw(st.lists(st.sampled_from(HOSTS), max_size=1)), f"forward . {' '.join(draw(targets))}"]

    kubernetes = f"kubernetes {DOMAIN} in-addr.arpa {{\npods insecure\n}}"
    if draw(st.integers(0, 3)):
        text = block(".:53", [kubernetes, *lines()])
    else:
        text = block(f"{DOMAIN}:53", [kubernetes, *lines()]) + block(".:53", lines())
    text += block("lab.example:53", lines()) if not draw(st.integers(0, 2)) else ""
    variables = draw(st.sampled_from([{}, SHADOWED]))
    variables = variables | draw(st.sampled_from([{}, {}, {"noloop_air_gapped": True}, {"upstream_dns_servers": GOOD}]))
    return case_of({name: draw(hosts("kubeadm")) for name in ["cp1", "w1"][: draw(st.integers(1, 2))]}, text, variables)


def unshadowed(*lines, **variables):
    text = block(".:53", [f"kubernetes {DOMAIN} in-addr.arpa", *lines, "forward . /etc/resolv.conf"])
    return case_of({"cp1": {"is": ["debian", "plain", "kubeadm"]}}, text, SHADOWED | variables)


def ends_by_host(topology, asker, name):
    found = {}
    for path in trace(topology, asker, name):
        for host in path.hosts:
            found.setdefault(host, set()).add(path.end)
    return found


def planned(case):
    with laid_out(case) as fleet:
        return pipeline.run(fleet.inputs())


@settings(quick, max_examples=50, phases=[Phase.explicit, Phase.generate])
@given(clusters())
@example(unshadowed(*RULES[:4]))
def test_no_plan_breaks_a_name_that_resolved(case):
    result = planned(case)
    if result.refused:
        return
    before, after = result.planning.found, result.planning.draft.forecast
    may_go = {"upstream"} if case["vars"].get("noloop_air_gapped") else set()
    for old, new in ((before.now, after.now), (before.installed, after.installed)):
        for asker, name in ((asker, name) for asker in (POD, NODE) for name in NAMES):
            now = ends_by_host(new, asker, name)
            for host, ends in ends_by_host(old, asker, name).items():
                if ends <= (ANSWERED - may_go - ({"upstream"} if name in INSIDE else set())):
                    # An operator's rule that a fault kept from some queries may now answer them.
                    kept = now[host] <= (ANSWERED if "upstream" in ends else ends)
                    assert kept, f"{asker.title} on {host}, {name}: {ends}, then {now[host]}\n{new.state.coredns.text}"


def test_unshadowing_frees_outside_names_and_keeps_the_operators_rules():
    result = planned(unshadowed(*RULES[:4]))
    topology = result.planning.draft.forecast.now
    ends = {host: ends_by_host(topology, POD, f"{host}.{DOMAIN}.")["cp1"] for host in ("api", "git", "www")}
    assert (result.refused, ends) == (False, {"api": {"upstream"}, "git": {"service"}, "www": {"static"}})


def test_unshadowing_in_an_air_gap_adds_no_forward():
    result = planned(unshadowed(noloop_air_gapped=True))
    assert not result.planning.draft.forecast.now.state.coredns.router.forwards
