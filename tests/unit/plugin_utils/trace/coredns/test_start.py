"""What the comparison with real CoreDNS can't show: other releases, the advice, and installers' own Corefiles."""

import pytest

from plugins.module_utils.formats.corefile.parser import parse
from plugins.module_utils.formats.corefile.routing import Router
from plugins.plugin_utils.report.sentences import render
from plugins.plugin_utils.trace.coredns.facts import ClusterFacts
from plugins.plugin_utils.trace.coredns.no_effect import lines_without_effect
from plugins.plugin_utils.trace.coredns.registry import has
from plugins.plugin_utils.trace.coredns.start import start_errors
from plugins.plugin_utils.trace.coredns.versions import Build, build_of

KUBERNETES = "kubernetes cluster.local in-addr.arpa ip6.arpa {; pods insecure; fallthrough in-addr.arpa ip6.arpa; %s }"
USUAL = (
    "errors; health {; lameduck 5s; }; ready; prometheus :9153; loop; reload; loadbalance; " + KUBERNETES % "ttl 30;"
)
CACHE = "errors; cache 30; reload; loop; bind __PILLAR__LOCAL__DNS__ __PILLAR__DNS__SERVER__; prometheus :9253"
IN_THE_WILD = {
    "kubeadm": ("registry.k8s.io/coredns/coredns:v1.12.1", f""".:53 {{; {USUAL}
        forward . /etc/resolv.conf {{; max_concurrent 1000; }}
        cache 30 {{; disable success cluster.local; disable denial cluster.local; }}; }}"""),
    "kubeadm 1.16": ("k8s.gcr.io/coredns:1.6.2", f""".:53 {{; errors; health; ready; {KUBERNETES % "upstream;"}
        forward . /etc/resolv.conf; cache 30; }}"""),
    "Kubespray": ("registry.k8s.io/coredns/coredns:v1.11.3", f"""corp.example:53 {{; log; errors
        rewrite name stop.corp.example go.corp.example
        forward . 192.0.2.1 192.0.2.2:53; loadbalance; cache 5; reload; }}
        .:53 {{; {USUAL}; forward . 192.0.2.53 {{; prefer_udp; max_concurrent 1000; }}; cache 30
        hosts /etc/coredns/hosts {{; fallthrough; }}; }}"""),
    "k3s": ("rancher/mirrored-coredns-coredns:1.12.3", f""".:53 {{; {USUAL}
        hosts /etc/coredns/NodeHosts {{; ttl 60; reload 15s; fallthrough; }}; cache 30
        import /etc/coredns/custom/*.override; forward . /etc/resolv.conf; }}; import /etc/coredns/custom/*.server"""),
    "RKE2": ("rancher/hardened-coredns:v1.12.3-build20250806", f""".:53 {{; errors; health  {{; lameduck 10s; }}
        {KUBERNETES % "ttl 30;"}; prometheus   0.0.0.0:9153; forward   . /etc/resolv.conf; cache   30; }}"""),
    "EKS": ("602401143452.dkr.ecr.eu-west-1.amazonaws.com/eks/coredns:v1.11.4-eksbuild.2",
        f".:53 {{; {USUAL}; forward . /etc/resolv.conf; cache 30; }}"),
    "AKS": ("mcr.microsoft.com/oss/v2/kubernetes/coredns:v1.11.3-8", rf""".:53 {{; {USUAL}; forward . /etc/resolv.conf
        import custom/*.override
        template ANY ANY internal.cloudapp.net {{; match "^(?:[^.]+\.){{4,}}internal\.cloudapp\.net\.$"
        rcode NXDOMAIN; fallthrough; }}; template ANY ANY reddog.microsoft.com {{; rcode NXDOMAIN; }}; }}
        import custom/*.server"""),
    "GKE": ("gke.gcr.io/k8s-dns-node-cache:1.22.28-gke.3", """cluster.local:53 {; errors
        template ANY AAAA {; rcode NOERROR; }; cache {; success 9984 30; denial 9984 5; }; reload; loop
        bind 169.254.20.10 10.0.0.10; forward . __PILLAR__CLUSTER__DNS__ {; force_tcp; expire 1s; }
        prometheus :9253; health 169.254.20.10:8080; }"""),
    "OpenShift": ("quay.io/openshift-release-dev/ocp-v4.0-art-dev@sha256:0123", f""".:5353 {{; bufsize 1232; errors
        log . {{; class error; }}; health {{; lameduck 20s; }}; ready; {KUBERNETES % ""}; prometheus 127.0.0.1:9153
        forward . /etc/resolv.conf {{; policy sequential; }}; cache 900 {{; denial 9984 30; }}; reload
        ocp_dnsnameresolver; }}; hostname.bind:5353 {{; chaos; }}"""),
    "node cache": ("registry.k8s.io/dns/k8s-dns-node-cache:1.26.4", f"""__PILLAR__DNS__DOMAIN__:53 {{; {CACHE}
        forward . __PILLAR__CLUSTER__DNS__ {{; force_tcp; }}; health __PILLAR__LOCAL__DNS__:8080; }}
        in-addr.arpa:53 {{; {CACHE}; forward . __PILLAR__CLUSTER__DNS__ {{; force_tcp; }}; }}
        .:53 {{; {CACHE}; forward . __PILLAR__UPSTREAM__SERVERS__; }}"""),
    "placeholders": ("coredns/coredns:1.11.1", """.:{$PORT} {; bind {$POD_IP}; forward . {$UPSTREAMS}; cache {$TTL}; }
        .:53 {; health {$POD_IP}:8080; forward {$ZONE} 192.0.2.1; {$MORE}; }"""),
}  # fmt: skip


def router(text):
    return Router(parse(text.replace(";", "\n")), {})


def errors(lines, build):
    return start_errors(router(f". {{; {lines}; }}"), build)


@pytest.mark.parametrize("installer", IN_THE_WILD)
def test_installers_corefiles_raise_no_alarm(installer):
    image, text = IN_THE_WILD[installer]
    known = build_of(image)
    for build in (known, Build("", known.stock, known.node_cache)):
        assert start_errors(router(text), build) == []
        assert lines_without_effect(router(text), ClusterFacts(build)) == []


@pytest.mark.parametrize(
    ("lines", "build", "line", "words"),
    [
        ("proxy . 192.0.2.1", Build("1.11.3"), 2, ["CoreDNS 1.11.3", "1.5.0", "Write forward"]),
        ("forwrad . 192.0.2.1", Build(), 2, ["forwrad", "Write forward."]),
        ("forwrad . 192.0.2.1", Build("1.20.0"), 2, ["Write forward."]),
        ("cache {; disable denial; }", Build("1.8.4"), 3, ["disable", "1.9.4"]),
        ("cache {; disable denial; }", Build("1.22.13", node_cache=True), 3, ["the node cache 1.22.13"]),
        ("kubernetes a {; upstream; }", Build("1.7.0"), 3, ["removed in release 1.7.0"]),
        ("kubernetes a {; falthrough; }", Build(stock=False), 3, ["Write fallthrough."]),
        ("ready", Build("1.26.4", node_cache=True), 2, ["no plugin ready"]),
        ("acl", Build(node_cache=True), 2, ["no plugin acl"]),
        ("hosts; fallthrough", Build(), 3, ["between the braces"]),
        ("lab.example:53 {; whoami; }", Build(), 2, ["inside another server block"]),
        ("hosts; hosts", Build(), 3, ["line 2", "Merge"]),
        ("forward a 192.0.2.1; forward . 192.0.2.2", Build("1.9.3"), 3, ["server block of its own"]),
        ("forward . dns.example", Build("1.14.3"), 2, ["dns.example", "1.14.4"]),
        ("log; import more.conf", Build(), 3, ["more.conf"]),
        ("health { lameduck 5s }", Build(), 2, ["closing brace"]),
    ],
)
def test_an_error_names_its_line_and_the_change(lines, build, line, words):
    (error,) = errors(lines, build)
    assert error.line == line
    assert [word for word in words if word not in f"{render(error.says)} {render(error.fix)}"] == []


@pytest.mark.parametrize(
    ("lines", "build"),
    [
        ("k8s_gateway apps.example", Build("1.12.1", stock=False)),
        ("proxy . 192.0.2.1; forward a dns.example {; next_on_nodata; }; forward b 192.0.2.1", Build()),
        ("newcomer; cache {; novelty; }", Build("1.20.0")),
        ("cache {; disable denial; }", Build("1.22.14", node_cache=True)),
    ],
)
def test_what_the_build_may_take_is_no_error(lines, build):
    assert errors(lines, build) == []


def test_an_import_is_not_missing_if_the_files_were_not_read():
    assert start_errors(router("import more.conf"), Build(), files_read=False) == []


@pytest.mark.parametrize(
    ("image", "build"),
    [
        ("mirror.example:5000/coredns/coredns:v1.11.3@sha256:0123", Build("1.11.3")),
        ("registry.k8s.io/dns/k8s-dns-node-cache:1.26.4", Build("1.26.4", node_cache=True)),
        ("coredns/coredns:1.11.3-ours", Build("1.11.3", stock=False)),
        ("images.example/platform/coredns:1.11.3", Build("1.11.3", stock=False)),
        ("images.example/platform/dns:1.2.3", Build(stock=False)),
    ],
)
def test_an_images_name_tells_its_build(image, build):
    assert build_of(image) == build


def test_an_option_is_there_from_its_first_release():
    assert [has(Build(version), "forward", "next") for version in ("1.11.3", "1.11.4", "")] == [False, True, True]
