"""dns-down: when it is raised, what explains it, and what it holds up. The expectations are model-labelled."""

import json
from dataclasses import replace

import pytest

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.inputs import LiveInput
from plugins.plugin_utils.report import report_json
from plugins.plugin_utils.report.sentences import render
from plugins.plugin_utils.trace.clients.client import POD
from plugins.plugin_utils.trace.trace import trace
from tests.cases.fleet import Fleet

STOCK = ".:53 {\n    kubernetes cluster.local in-addr.arpa ip6.arpa\n    forward . /etc/resolv.conf\n    loop\n}\n"
HEALTHY = {"is": ["debian", "plain", "kubeadm"]}
LOOPING = {**HEALTHY, "dns": ["127.0.0.1", "198.51.100.53"]}
LOOP = '[FATAL] plugin/loop: Loop (127.0.0.1:5 -> :53) detected for zone ".", see https://coredns.io. Query: "SECRET-"'
NONE_READY = {"replicas": 1, "unavailableReplicas": 1, "observedGeneration": 1}
ROLLING = {**NONE_READY, "conditions": [{"type": "Progressing", "status": "True", "reason": "ReplicaSetUpdated"}]}
READY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}


def thing(kind, name, metadata=None, **fields):
    version = "apps/v1" if kind in ("Deployment", "DaemonSet") else "v1"
    metadata = {"name": name, "namespace": "kube-system", **(metadata or {})}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def workload(status, name="coredns", app="kube-dns", kind="Deployment", **spec):
    pod = {"dnsPolicy": "Default", "hostNetwork": kind == "DaemonSet", "containers": [{"name": name}]}
    template = {"metadata": {"labels": {"k8s-app": app}}, "spec": pod}
    spec = {"selector": {"matchLabels": {"k8s-app": app}}, "template": template, **spec}
    return thing(kind, name, spec=spec, status=status)


def pod(status, name="coredns-1", node="cp1", app="kube-dns"):
    metadata = {"labels": {"k8s-app": app}, "ownerReferences": [{"kind": "ReplicaSet"}]}
    return thing("Pod", name, metadata, spec={"nodeName": node}, status=status)


def waiting(reason, message="", **more):
    state = {"waiting": {"reason": reason, "message": message}}
    return {"phase": "Pending", "containerStatuses": [{"ready": False, "state": state, **more}]}


def crashing(log="", reason="Error"):
    return waiting("CrashLoopBackOff", lastState={"terminated": {"reason": reason, "exitCode": 1, "message": log}})


def unschedulable(taint):
    message = f"0/1 nodes are available: 1 node(s) had untolerated taint {{{taint}}}."
    condition = {"type": "PodScheduled", "status": "False", "message": message}
    return pod({"phase": "Pending", "conditions": [condition]}, node="")


def event(reason, message):
    about = {"kind": "Pod", "name": "coredns-1"}
    return thing("Event", "coredns-1.a", involvedObject=about, reason=reason, message=message, type="Warning")


def judged(tmp_path, *objects, host=HEALTHY, corefile=STOCK, **case):
    manifests = [{"object": "coredns", "corefile": corefile}, *objects]
    case = {"hosts": {"cp1": host}, "manifests": manifests, "live": True, **case}
    result = pipeline.run(Fleet(tmp_path, case).inputs())
    assert result.planning and "SECRET-" not in json.dumps(report_json.build(result, ""))
    return result, next((one for one in result.findings if one.code == "dns-down"), None)


@pytest.mark.parametrize(
    "objects",
    [
        [workload({"replicas": 0, "readyReplicas": 0}), pod({})],
        [workload({"observedGeneration": 1}, replicas=0), thing("Deployment", "dns-autoscaler")],
        [workload({"replicas": 2, "readyReplicas": 1}), pod(crashing())],
        [workload(NONE_READY), pod(READY)],
        [workload(ROLLING), pod(READY), pod(crashing(), "coredns-2")],
        [workload(NONE_READY), workload({"replicas": 1, "readyReplicas": 1}, "coredns-secondary")],
        [workload({"replicas": 1, "readyReplicas": 1}), pod({"phase": "Failed", "reason": "Evicted"})],
        [pod(crashing(), app="dns-autoscaler")],
    ],
)
def test_no_alarm(tmp_path, objects):
    assert judged(tmp_path, *objects)[0].findings == []


def test_pods_that_have_yet_to_show_are_no_error_and_not_clean(tmp_path):
    result, _ = judged(tmp_path, workload(ROLLING), pod(waiting("ContainerCreating")))
    assert [(one.code, one.severity) for one in result.findings] == [("not-inspected", "warning")]


@pytest.mark.parametrize(
    ("objects", "says"),
    [
        ([workload(NONE_READY)], "0 of 1 pods"),
        ([workload({"observedGeneration": 2}, replicas=0)], "scaled to no pods"),
        ([workload({}, replicas=0)], "scaled to no pods"),
        ([workload(ROLLING), pod(crashing(reason="OOMKilled"))], "OOMKilled"),
        ([workload({"replicas": 1, "readyReplicas": 1}), pod(crashing())], "CrashLoopBackOff"),
        ([pod(crashing("Listen: listen tcp :53: bind: permission denied"))], "permission denied"),
        ([pod(waiting("ErrImagePull", "GET https://a.example/?sig=SECRET-: manifest unknown"))], "manifest unknown"),
        ([pod(waiting("ContainerCreating")), event("FailedMount", 'configmap "x" not found')], '"x" not found'),
        ([pod(crashing(LOOP)), event("FailedScheduling", "Insufficient cpu")], "plugin/loop"),
    ],
)
def test_an_unexplained_outage_is_an_error_that_says_why(tmp_path, objects, says):
    result, down = judged(tmp_path, *objects)
    assert says in render(down.summary) and "No other finding explains" in render(down.summary)
    assert result.errors == result.remaining == [down]


SANDBOX = event("FailedCreatePodSandBox", "open /run/systemd/resolve/resolv.conf: no such file or directory")
OCCM = {"object": "occm", "auth_url": "https://keystone.example", "dns_policy": "ClusterFirstWithHostNet"}
PULL = "dial tcp: lookup registry.k8s.io on 10.96.0.10:53: read udp: i/o timeout"
IMAGE = {"object": "coredns-image", "version": "1.12.1"}
UNKNOWN = "/etc/coredns/Corefile:3 - Error during parsing: Unknown directive 'proxy'"


@pytest.mark.parametrize(
    ("objects", "setting", "code", "cured"),
    [
        ([pod(crashing(LOOP))], {"host": LOOPING}, "forward-loop", True),
        ([pod(crashing())], {"host": LOOPING}, "forward-loop", True),
        ([pod(crashing(UNKNOWN)), IMAGE], {"corefile": STOCK.replace("forward", "proxy")}, "corefile-broken", True),
        ([pod(waiting("ContainerCreating")), SANDBOX], {"host": {**HEALTHY, "dns": []}}, "resolv-conf-unusable", False),
        ([unschedulable("node.cloudprovider.kubernetes.io/uninitialized: true"), OCCM], {}, "bootstrap-deadlock", True),
        (
            [pod(waiting("ErrImagePull", PULL))],
            {"host": {**HEALTHY, "dns": ["10.96.0.10"]}},
            "bootstrap-deadlock",
            False,
        ),
    ],
)
def test_an_outage_shares_the_fate_of_its_cause(tmp_path, objects, setting, code, cured):
    result, down = judged(tmp_path, *objects, **setting)
    assert next(one.id for one in result.errors if one.code == code) in render(down.summary)
    assert (down.fixed_by_plan, result.refused, down in result.remaining) == (cured, not cured, not cured)


def test_an_outage_remains_while_its_cure_is_the_operators_to_commit(tmp_path):
    result, down = judged(tmp_path, pod(crashing(LOOP)), corefile=STOCK.replace("/etc/resolv.conf", "::1"), live=False)
    assert down.fixed_by_plan and down in result.remaining


def test_a_loop_on_another_node_explains_nothing_and_is_repaired(tmp_path):
    expected = {"noloop_expect": ["example.org"]}
    result, down = judged(tmp_path, pod(crashing()), hosts={"cp1": HEALTHY, "w1": LOOPING}, vars=expected)
    assert not result.refused and result.planning.delivery.nodes["w1"].restart
    assert not down.fixed_by_plan and result.remaining == [down]


@pytest.mark.parametrize(
    ("objects", "host", "refused"),
    [
        ([pod(crashing())], HEALTHY, True),
        ([pod(crashing())], {"is": ["debian", "plain", "kubespray"]}, False),
        ([pod(crashing()), thing("ConfigMap", "noloop-dns-journal", data={"unfinished": "true"})], HEALTHY, False),
        ([unschedulable("node.kubernetes.io/not-ready: ")], HEALTHY, False),
    ],
)
def test_only_a_run_with_nothing_to_do_or_wait_for_is_refused(tmp_path, objects, host, refused):
    result, down = judged(tmp_path, *objects, host=host)
    assert result.refused == refused and down in result.remaining


def node(name, ready="True"):
    return {**thing("Node", name, {"namespace": ""}), "status": {"conditions": [{"type": "Ready", "status": ready}]}}


def asking(*addresses):
    config = {"kind": "KubeletConfiguration", "clusterDNS": list(addresses), "clusterDomain": "cluster.local"}
    return {**HEALTHY, "files": {"/var/lib/kubelet/config.yaml": config}}


@pytest.mark.parametrize(
    ("host", "has_pod", "ready", "severity"),
    [
        (asking("169.254.20.10"), True, "True", "error"),
        (asking("169.254.20.10"), False, "True", "error"),
        (asking("169.254.20.10"), True, "Unknown", "warning"),
        (asking("169.254.20.10", "10.96.0.10"), True, "True", "warning"),
        (HEALTHY, True, "True", "warning"),
        (HEALTHY, False, "True", None),
    ],
)
def test_a_cache_that_is_down_on_a_node_is_an_error_if_pods_there_need_it(tmp_path, host, has_pod, ready, severity):
    cache = {"object": "node-cache", "corefile": ".:53 {\n    bind 169.254.20.10\n    forward . 10.96.0.10\n}\n"}
    app = "node-local-dns"
    daemons = workload({"desiredNumberScheduled": 1 + has_pod, "numberReady": 1}, app, app, "DaemonSet")
    pods = [pod(READY, f"{app}-a", "cp1", app), *[pod(crashing(), f"{app}-b", "w1", app)] * has_pod]
    nodes = [node("cp1"), node("w1", ready)]
    result, down = judged(tmp_path, cache, daemons, *pods, *nodes, hosts={"cp1": host, "w1": host})
    assert (down and (down.severity, down.hosts)) == (severity and (severity, ("w1",)))
    silent = [path.hosts for path in trace(result.planning.observed, POD, "example.org.") if path.end == "timeout"]
    assert silent == [("w1",)] * (host == asking("169.254.20.10"))


@pytest.mark.parametrize("policy", ["Local", "Cluster"])
@pytest.mark.parametrize(
    "objects",
    [[workload({}, replicas=1)], [workload({"replicas": 1, "readyReplicas": 1}), pod(READY), node("cp1"), node("w1")]],
)
def test_a_service_that_keeps_traffic_on_the_node_needs_a_pod_on_each(tmp_path, objects, policy):
    spec = {"clusterIP": "10.96.0.10", "selector": {"k8s-app": "kube-dns"}, "internalTrafficPolicy": policy}
    _, down = judged(tmp_path, thing("Service", "kube-dns", spec=spec), *objects, hosts={"cp1": HEALTHY, "w1": HEALTHY})
    assert bool(down and down.fatal and "internalTrafficPolicy" in render(down.summary)) == (policy == "Local")


def test_a_query_ends_at_the_server_that_is_down(tmp_path):
    result, _ = judged(tmp_path, pod(crashing(reason="OOMKilled")))
    (path,) = trace(result.planning.observed, POD, "example.org.")
    assert path.end == "timeout" and "OOMKilled" in render(path.hops[-1].says)


@pytest.mark.parametrize(
    ("zone", "refused"),
    [("default", True), ("kubernetes.default", True), ("kube-system", True), ("shop", True), ("far-away", False)],
)
def test_a_zone_may_not_take_known_services_away(tmp_path, zone, refused):
    zones = [{"zones": [f"{zone}.svc.cluster.local"], "nameservers": ["203.0.113.53"]}]
    service = {"object": "service", "name": "web", "namespace": "shop", "cluster_ip": "10.96.0.80"}
    case = {"hosts": {"cp1": HEALTHY}, "manifests": [service], "vars": {"coredns_external_zones": zones}}
    assert Fleet(tmp_path, case).in_process("audit").codes() == ["invalid-input"] * refused


@pytest.mark.parametrize("told", [{}, {"external_openstack_auth_url": "https://keystone.example"}])
def test_a_cloud_controller_is_not_moved_to_node_dns_blindly(tmp_path, told):
    note = thing("NotRead", "secret", request="get Secret kube-system/cloud-config", purpose="cloud")
    occm = workload({}, "openstack-cloud-controller-manager", "occm", "DaemonSet")
    occm["spec"]["template"]["spec"] |= {
        "dnsPolicy": "ClusterFirstWithHostNet",
        "tolerations": [{"operator": "Exists"}],
    }
    inputs = Fleet(tmp_path, {"hosts": {"cp1": HEALTHY}, "manifests": [occm], "live": True, "vars": told}).inputs()
    result = pipeline.run(replace(inputs, live=LiveInput([*inputs.live.objects, note])))
    assert {one.code for one in result.errors} == {"bootstrap-deadlock", *([] if told else ["change-blocked"])}
