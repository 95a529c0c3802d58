"""What a patch in changes/ holds, and when it may be applied. The expectations are model-labelled."""

from plugins.plugin_utils import api
from tests.cases.test_rendering import BAD, GOOD, base, coredns, flux, lay_out, thing

PATCH = "changes/configmap.kube-system.coredns.yaml"


def test_a_value_that_flux_takes_from_a_secret_stays_a_variable(tmp_path):
    zone = "lab.example {\n    etcd {\n        credentials dns ${PASSWORD}\n    }\n}\n"
    config_map = coredns(BAD)
    config_map["data"]["Corefile"] += zone
    files = base(BAD) | {
        "base/dns.yaml": config_map,
        "flux/dns.yaml": flux("dns", "./base", postBuild={"substituteFrom": [{"kind": "Secret", "name": "site"}]}),
        "flux/site.yaml": thing("v1", "Secret", "site", "flux-system", stringData={"PASSWORD": "SECRET-etcd"}),
    }
    found = api.audit({"noloop_manifests": [lay_out(tmp_path, files)]})
    patch = found.files[PATCH]
    assert [change["by_hand"] for change in found.report["changes"] if change["kind"] == "object"] == [True]
    assert "credentials dns ${PASSWORD}" in patch and "SECRET-" not in patch and "kubectl -n" not in patch
    assert "SECRET-" not in f"{found.files} {found.report}"


def test_no_command_is_offered_for_a_patch_that_makes_a_loop(tmp_path):
    settings = {"noloop_manifests": [lay_out(tmp_path, base(GOOD))]}
    looping = api.audit(settings | {"upstream_dns_servers": [BAD]})
    assert not looping.passed and "Don't apply" in looping.files[PATCH] and "kubectl -n" not in looping.files[PATCH]
    assert "kubectl -n" in api.audit(settings | {"upstream_dns_servers": ["203.0.113.53"]}).files[PATCH]
