"""Files and variables as people save and type them."""

import subprocess
import sys

import pytest

from plugins.plugin_utils.known_variables import misspellings
from plugins.plugin_utils.model import documents
from plugins.plugin_utils.model.addresses import Network, why_unusable
from plugins.plugin_utils.model.variables import Variables, parse_subnets
from plugins.plugin_utils.reading.faulty_files import contents_of
from plugins.plugin_utils.reading.settings import read_settings
from plugins.plugin_utils.report.sentences import render
from tests.lab.ansible import REPOSITORY
from tests.refusals import refused

TEXT = "# réseau\r\nkind: List\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"])
def test_every_encoding_gives_the_same_document(encoding):
    assert documents.load_all(documents.decode(TEXT.encode(encoding), "f"), "f") == [{"kind": "List"}]


@pytest.mark.parametrize(
    ("text", "cause"), [("a:\xa01\nb: 2\n", "line 1 has a no-break space"), ("a:\n\tb: 2\n", "line 2 .* with a tab")]
)
def test_a_blank_that_looks_like_a_space_is_named(text, cause):
    with refused(cause):
        documents.load_all(text, "f")


def test_an_error_names_the_line_and_quotes_nothing():
    with refused(r"f\.yaml, line \d") as caught:
        documents.load_all("a: 1\npassword: 'SECRET\nb: [\n", "f.yaml")
    assert "SECRET" not in render(caught.value.summary)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)), "too-many-aliases"),
        ("a: &a [*a]\n", "too-many-aliases"),
        ("[" * 150 + "]" * 150, "too-deep"),
        ("[" * 20_000 + "]" * 20_000, "too-deep"),
        (f"a: &a {'x' * 1_000_000}\nb: [{'*a,' * 1000}]", "too-many-aliases"),
    ],
    ids=["laughs", "itself", "depth", "great-depth", "long-text"],
)
def test_what_would_explode_is_refused_under_a_memory_cap(text, cause):
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28))\n"
        "from plugins.plugin_utils.model import documents; documents.load_all(sys.stdin.read(), 'f')"
    )
    done = subprocess.run([sys.executable, "-c", program], input=text, cwd=REPOSITORY, capture_output=True, text=True)
    assert f"PastLimit: documents.{cause}" in done.stderr


@pytest.mark.parametrize(
    "value", ["192.0.2.1, 192.0.2.2", "192.0.2.1 192.0.2.2", "['192.0.2.1', '192.0.2.2']", ["192.0.2.1,192.0.2.2 "]]
)
def test_lists_as_strings(value):
    assert read_settings(Variables({"upstream_dns_servers": value}), []).upstreams == ("192.0.2.1", "192.0.2.2")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"noloop_unshadow": "maybe"}, "neither true nor false"),
        ({"noloop_installer": "kubeadmn"}, "Did you mean kubeadm"),
        ({"noloop_exclude": "w11"}, "Did you mean w1"),
        ({"noloop_accept": [{"code": "split-dns", "host": "w1"}]}, "Did you mean hosts"),
        ({"noloop_accept": ["invalid-input"]}, "nothing can be checked"),
        ({"upstream_dns_servers": ["192.0.2.1\n}"]}, "not an IP address"),
        ({"upstream_dns_servers": ["192.0.2.1"], "noloop_air_gapped": "yes"}, "no upstream exists"),
    ],
)
def test_what_is_ambiguous_is_named(values, words):
    with refused(words):
        read_settings(Variables(values), ["w1"], ["kubespray", "kubeadm"])


def kinds_in(text):
    return [found.kind for found in contents_of(text, "given.yml").objects]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{apiVersion: v1, metadata: {name: coredns}}", "given.yml .* named coredns with no `kind`"),
        ("{apiVersion: v1, Kind: ConfigMap, metadata: {name: coredns}}", "no `kind`"),
        ("{apiVersion: v1, kind: [ConfigMap], metadata: {name: coredns}}", "no `kind`"),
        ("{apiVersion: kubeadm.k8s.io/v1beta4, networking: {dnsDomain: corp.example}}", "no `kind`"),
        ("{kind: List, items: [{apiVersion: v1, metadata: {name: coredns}}]}", "no `kind`"),
        ("{apiVersion: v1, kind: ConfgMap, metadata: {name: coredns}}", "'ConfgMap'.* Did you mean ConfigMap"),
        ("{apiVersion: apps/v1, kind: Daemon Set, metadata: {name: occm}}", "Did you mean DaemonSet"),
        ("{apiVersion: apps/v1, kind: Deploy, metadata: {name: occm}}", "Did you mean Deployment"),
        ("{apiVersion: v1, kind: Pdo, metadata: {name: occm}}", "Did you mean Pod"),
        ("{apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfigration}", "Did you mean ClusterConfiguration"),
        ("{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfig}", "Did you mean KubeletConfiguration"),
        ("{apiVersion: v1, items: [{apiVersion: v1, kind: Pod, metadata: {name: one}}]}", "no `kind`"),
        ("{apiVersion: v1, kind: Lsit, items: []}", "Did you mean List"),
        ("{apiVersion: v1, kind: L, items: []}", "Did you mean List"),
        ("{apiVersion: apps/v1, kind: Dep, metadata: {name: occm}}", "Did you mean Deployment"),
        ("{apiVersion: kubeadm.k8s.io/v1beta4, kind: Cluster}", "Did you mean ClusterConfiguration"),
        ("{items: [{apiVersion: v1, kind: Pod, metadata: {name: one}}]}", "no `kind`"),
        ("{apiVersion: v1, kind: Bag, items: [{apiVersion: v1, kind: Pod}]}", "'Bag' with objects in `items`"),
        ("{apiVersion: v1, kind: List, item: []}", "List whose `items` is missing or no list"),
        ("{apiVersion: v1, kind: PodList, items: {metadata: {name: one}}}", "PodList whose `items`"),
        ("{apiVersion: v1, kind: List, items: [coredns]}", "List whose `items`"),
    ],
)
def test_an_object_with_a_garbled_kind_is_not_skipped(text, words):
    with refused(words):
        kinds_in(text)


@pytest.mark.parametrize(
    ("version", "kind"),
    [
        *(("v1", kind) for kind in ("ServiceAccount", "PodTemplate", "Endpoints", "Config")),
        *(("apps/v1", kind) for kind in ("ReplicaSet", "ControllerRevision")),
        ("kubeadm.k8s.io/v1beta4", "ResetConfiguration"),
        *(("example.org/v1", kind) for kind in ("Deployments", "AllowList", "Cluster")),
    ],
)
def test_a_real_kind_that_resembles_one_of_ours_is_let_through(version, kind):
    assert kinds_in(f"{{apiVersion: {version}, kind: {kind}, metadata: {{name: one}}}}") == [kind]


@pytest.mark.parametrize("items", ["[]", "null"])
def test_an_empty_list_holds_nothing(items):
    assert kinds_in(f"{{apiVersion: v1, kind: ServiceList, items: {items}}}") == []


def test_the_case_of_a_kind_does_not_matter():
    assert kinds_in("{apiVersion: v1, kind: list, items: [{kind: configmap, metadata: {name: a}}]}") == ["ConfigMap"]


def test_a_charts_own_files_are_no_objects():
    assert kinds_in("apiVersion: v2\nname: occm\n---\nreplicas: 2\nmetadata: {name: occm}\nitems: [{key: a}]") == []


def test_only_a_name_like_one_of_ours_is_a_misspelling():
    (problem,) = misspellings(["noloop_manifest", "noloop_result", "noloop_root", "noloop_resolver"])
    assert "Did you mean noloop_manifests?" in render(problem.summary)


@pytest.mark.parametrize(
    "address",
    [
        "127.9.9.9",
        "::ffff:127.0.0.1",
        "0:0:0:0:0:0:0:1",
        "::",
        "0.0.0.0",
        "224.0.0.251",
        "fe80::1%3",
        "10.96.7.7",
        "dns",
    ],
)
def test_no_spelling_makes_an_address_usable(address):
    network = Network(service_subnets=parse_subnets(["10.96.0.0/12"], ""))
    assert why_unusable(address, network)
    assert not why_unusable("169.254.169.253", network)
