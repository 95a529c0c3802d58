"""Repositories that leave something to a secret, or to Argo CD's list of clusters. Model-labelled."""

import pytest

from plugins.plugin_utils import api
from plugins.plugin_utils.model.yaml_writer import dump
from tests.cases.test_rendering import ARGO, BAD, GOOD, base, chart, coredns, corefile, flux, lay_out, release, thing

SECRET = thing("v1", "Secret", "vars", "flux-system", stringData={"SITE": "ENC[AES256_GCM,data:x]"}, sops={})
CLUSTERS = {"clusters": {}}


def encrypted(found):
    settings = {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}
    return {"flux/dns.yaml": flux("dns", "./apps", postBuild=settings), "flux/vars.yaml": SECRET, "apps/a.yaml": found}


def with_text(text):
    return encrypted({**coredns(GOOD), "data": {"Corefile": text}})


def with_line(line):
    return lambda upstream: with_text(corefile(upstream).replace("{\n", f"{{\n    {line}\n"))


def in_values(upstream):
    plugins = [{"name": "health"}, {"name": "ready"}, {"name": "kubernetes", "parameters": "cluster.local"}]
    servers = [
        {"zones": [{"zone": zone}], "port": 53, "plugins": [*own, {"name": "forward", "parameters": f". {to}"}]}
        for zone, own, to in (("${SITE}", [], GOOD), (".", plugins, upstream))
    ]
    return encrypted(release({"chart": "coredns", "version": "1.46.2"}, values={"servers": servers}))


def generated(generator, **source):
    spec = {"source": source, "destination": {"server": "{{server}}", "namespace": "kube-system"}}
    template = {"metadata": {"name": "{{name}}-dns"}, "spec": spec}
    return {"set.yaml": thing(ARGO, "ApplicationSet", "dns", spec={"generators": [generator], "template": template})}


def other(upstream):
    return GOOD if upstream == BAD else BAD


def merge(upstream):
    lists = [[{"name": "eu", "to": other(upstream)}], [{"name": "eu", "to": upstream}]]
    return {"merge": {"mergeKeys": ["name"], "generators": [{"list": {"elements": own}} for own in lists]}}


MATRIX = {"matrix": {"generators": [CLUSTERS, {"git": {"directories": [{"path": "addons/*"}]}}]}}
REPOSITORIES = {
    "a secret zone": lambda to: with_text(f"${{SITE}}:53 {{\n    forward . {GOOD}\n}}\n{corefile(to)}"),
    "a secret zone in values": in_values,
    "a secret name in a rewrite": with_line("rewrite name a.${SITE} b.${SITE}"),
    "a secret number": with_line("cache ${SITE}"),
    "each cluster gets a patch": lambda to: (
        base(other(to)) | generated(CLUSTERS, path="base", kustomize={"patches": [{"patch": dump(coredns(to))}]})
    ),
    "each cluster has a values file": lambda to: (
        chart("dns", upstream=other(to))
        | {"dns/values-eu.yaml": {"upstream": GOOD}, "dns/values-us.yaml": {"upstream": to}}
        | generated(CLUSTERS, path="dns", helm={"valueFiles": ["values-{{name}}.yaml"]})
    ),
    "each cluster gets each folder": lambda to: chart("addons/dns", upstream=to) | generated(MATRIX, path="{{path}}"),
    "merged lists": lambda to: (
        chart("dns") | generated(merge(to), path="dns", helm={"values": "upstream: {{ .to | quote }}"})
    ),
}


def errors(top, files):
    found = api.audit({"noloop_manifests": [lay_out(top, files)]})
    return [finding for finding in found.report["findings"] if finding["severity"] == "error"]


@pytest.mark.parametrize("name", REPOSITORIES)
@pytest.mark.parametrize(("upstream", "codes"), [(GOOD, []), (BAD, ["forward-loop"])])
def test_what_is_known_is_checked(tmp_path, name, upstream, codes):
    assert [finding["code"] for finding in errors(tmp_path, REPOSITORIES[name](upstream))] == codes


def test_a_variable_that_may_hold_whole_blocks_gives_no_error(tmp_path):
    assert not errors(tmp_path, with_text("${SITE}\n" + corefile(GOOD)))


def test_a_fix_keeps_the_variable(tmp_path):
    found = api.audit({"noloop_manifests": [lay_out(tmp_path, REPOSITORIES["a secret zone"](BAD))]})
    assert "${SITE}:53" in found.files["changes/configmap.kube-system.coredns.yaml"]
