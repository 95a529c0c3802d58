"""The cluster names in a workload's own settings, and init containers that start before their pod's DNS."""

import pytest

from tests.cases.workloads import COREFILE, app, audit, coredns, made, service, told

SERVICES = [
    service("shop/db", "10.96.4.4"),
    service("shop/cache-1", "10.96.4.5"),
    service("shop/payments", "10.96.4.6"),
]
FULL = "db.shop.svc.cluster.local"
PUBLIC = {"nameservers": ["9.9.9.9"]}
LOCAL = {"dnsPolicy": "None", "dnsConfig": {"nameservers": ["127.0.0.1"]}}
WAIT, NATIVE = {"name": "wait", "image": "debian:12"}, {"name": "dns", "image": "dnsmasq:2", "restartPolicy": "Always"}
CAPTURE = made("v1", "ConfigMap", "istio-system/istio", data={"mesh": "ISTIO_META_DNS_CAPTURE: 'true'"})
MESHED = [CAPTURE, made("v1", "Namespace", "shop", {"istio-injection": "enabled"})]


@pytest.mark.parametrize(
    ("client", "says"),
    [
        (app("front/web", "http://db"), ["shop has one", f"Use {FULL}"]),
        (app(url="http://db.default.svc"), ["shop has one", f"Use {FULL}"]),
        (app(url="http://db.shpo.svc.cluster.local"), [f"Use {FULL}"]),
        (app(url="http://paymnets:80"), ["one named payments"]),
        (app(url="http://dbb.shop"), ["one named db"]),
        (app(url="http://db.shop.svc.cluster"), ["domain is cluster.local"]),
        (app(url="http://db.shop.cluster.local"), ["`svc`", f"Use {FULL}"]),
        (app(url=f"http://{FULL}", hostNetwork=True), ["host's network", "ClusterFirstWithHostNet"]),
        (app(url="http://shop.db.svc"), ["comes first", f"Use {FULL}"]),
        *(
            (app(url=f"http://db.{between}cluster.local"), ["SERVICE.NAMESPACE.svc", f"Use {FULL}"])
            for between in ("svc.", "shop.scv.")
        ),
        (app(url=f"http://{FULL}", dnsPolicy="None", dnsConfig=PUBLIC), ["9.9.9.9", "dnsPolicy ClusterFirst"]),
        (app(url="http://db", image="alpine:3.20", dnsConfig=PUBLIC), ["musl", "at once"]),
        ({**app("front/web", "http://db"), "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}, ["Rollout"]),
        (app(url="http://db", dnsPolicy="Default"), ["dnsPolicy ClusterFirst."]),
        (
            app(url="http://db.shop", image="alpine:3.20", dnsConfig={"options": [{"name": "ndots", "value": "1"}]}),
            ["db.shop"],
        ),
    ],
)
def test_a_name_that_can_not_resolve_is_a_warning_with_its_cause(tmp_path, client, says):
    run = audit(tmp_path, [*coredns(), *SERVICES, client])
    severities, text = told(run, "name-unresolved")
    assert severities == ["warning"] and [word for word in ("BACKEND_URL", *says) if word not in text] == [], run.log


@pytest.mark.parametrize(
    "client",
    [
        *(app(url=f"http://{host}") for host in ("db", "db.shop", "db.shop.svc", f"{FULL}.", "example.org")),
        *(app(url=f"http://{host}") for host in ("mail", "cache-2", "mail.shop.svc", "db.billing.svc.cluster.local")),
        *(app(url=f"http://{host}") for host in ("db.example", "example.shop", "db.shop.svc.clusterset.local")),
        *(app(url=f"http://{host}.cluster.local") for host in ("node1", "shop.svc", "db.mail.billing.svc")),
        app(url="http://db", dnsConfig=PUBLIC),
        app(url="http://example.org", dnsPolicy="None", dnsConfig=PUBLIC),
        app(url=f"http://{FULL}", dnsPolicy="None", dnsConfig={"nameservers": ["10.1.1.1"]}),
        app("web", "http://db"),
        app(url=f"http://{FULL}", hostNetwork=True, dnsPolicy="ClusterFirstWithHostNet"),
        app("front/web", "http://db", hostAliases=[{"ip": "192.0.2.7", "hostnames": ["db"]}]),
        app("front/web", "http://db", dnsConfig={"searches": ["shop.svc.cluster.local"]}),
    ],
)
def test_a_name_that_resolves_or_may_only_be_missing_from_the_input_is_left_alone(tmp_path, client):
    assert audit(tmp_path, [*coredns(), *SERVICES, client]).report["findings"] == []


@pytest.mark.parametrize("nodes", [0, 1])
@pytest.mark.parametrize(
    ("target", "severities"),
    [
        *((bad, ["warning"]) for bad in ("db.shop", "db.shop.svc", "db", "192.0.2.5", "https://example.org")),
        *((good, []) for good in (FULL, "mail.lab.svc.cluster.local", "example.org.", "localhost")),
    ],
)
def test_an_external_name_must_be_a_full_name(tmp_path, target, severities, nodes):
    alias = made("v1", "Service", "front/store", spec={"type": "ExternalName", "externalName": target})
    run = audit(tmp_path, [*coredns(), *SERVICES, alias, app("front/web", "http://store")], nodes)
    assert told(run, "name-unresolved")[0] == severities, run.log


def test_a_rewrite_may_serve_another_domain(tmp_path):
    rewrite = " rewrite name suffix .svc.cluster .svc.cluster.local answer auto\n kubernetes"
    objects = [*coredns(COREFILE.replace(" kubernetes", rewrite)), *SERVICES, app(url="http://db.shop.svc.cluster")]
    assert told(audit(tmp_path, objects), "name-unresolved")[0] == []


def test_a_live_cluster_shows_that_a_service_is_missing(tmp_path):
    live = [*coredns(), service("default/kubernetes", "10.96.0.1"), *SERVICES, app(url="http://mail.shop.svc")]
    assert "has no Service mail" in told(audit(tmp_path, [], live=live), "name-unresolved")[1]


def test_the_finding_points_at_the_variable(tmp_path):
    text = """\
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: front}
        spec:
          containers:
            - image: debian:12
              env:
                - {name: MODE, value: fast}
                - {name: DB_HOST, value: db}
        """
    (finding,) = audit(tmp_path, [text, *coredns(), *SERVICES]).report["findings"]
    assert finding["locations"][0]["line"] == 9


@pytest.mark.parametrize(
    ("objects", "warns"),
    [
        ([app(initContainers=[WAIT], **LOCAL)], True),
        ([app(initContainers=[WAIT, NATIVE], **LOCAL)], True),
        ([app(initContainers=[NATIVE, WAIT], **LOCAL)], False),
        ([app(initContainers=[WAIT])], False),
        ([*MESHED, app(initContainers=[WAIT])], True),
        ([CAPTURE, app(initContainers=[WAIT])], False),
        ([MESHED[1], app(initContainers=[WAIT])], False),
        ([*MESHED, app(initContainers=[{**WAIT, "securityContext": {"runAsUser": 1337}}])], False),
        ([*MESHED, app(initContainers=[{**NATIVE, "name": "istio-proxy"}, WAIT])], False),
        ([*MESHED, app("istio-system/istiod", "", "istio/pilot:1.27.1"), app(initContainers=[WAIT])], False),
    ],
)
def test_an_init_container_before_its_dns_sidecar(tmp_path, objects, warns):
    assert (
        "init container wait" in told(audit(tmp_path, [*coredns(), *SERVICES, *objects]), "name-unresolved")[1]
    ) == warns


@pytest.mark.parametrize("nodes", [0, 1])
@pytest.mark.parametrize(
    ("name", "says"),
    [("db.shop.svc.cluster", "domain is cluster.local"), ("db", "shop has one"), ("shop.db.svc", "first")],
)
def test_an_expected_name_gets_its_cause(tmp_path, name, says, nodes):
    text = told(audit(tmp_path, [*coredns(), *SERVICES], nodes, noloop_expect=[name]), "name-unresolved")[1]
    assert says in text and f"Use {FULL}" in text


@pytest.mark.parametrize("nodes", [0, 1])
@pytest.mark.parametrize("name", ["db.shop.svc.east.example", "db.shop.svc"])
def test_a_name_with_svc_is_not_taken_for_one_of_its_search_candidates(tmp_path, name, nodes):
    client = app(url="", dnsConfig={"options": [{"name": "ndots", "value": "1"}]})
    run = audit(tmp_path, [*coredns(), *SERVICES, client], nodes, noloop_expect=[{"name": name, "from": "shop/web"}])
    assert told(run, "name-unresolved")[0] == [], run.log
