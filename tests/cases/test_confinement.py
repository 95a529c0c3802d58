"""A repository can't make the audit read the machine's own files. Model-labelled."""

import json

import pytest
from click.testing import CliRunner

from plugins.plugin_utils import api
from plugins.plugin_utils.cli.main import main
from tests.cases.test_rendering import BAD, GOOD, base, coredns, lay_out, overlay

PRIVATE = "private-word"
CONFIG_MAP = {**coredns(GOOD), "data": {"Corefile": f".:53 {{\n kubernetes cluster.local\n {PRIVATE}\n}}\n"}}


def generated(source):
    generator = {"name": "coredns", "files": [f"Corefile={source}"]}
    return {"kustomization.yaml": {"namespace": "kube-system", "configMapGenerator": [generator]}}


def changed(**settings):
    return {"dns.yaml": coredns(GOOD), "kustomization.yaml": {"resources": ["dns.yaml"], **settings}}


def listed(path):
    patch = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "a"}, "path": path}
    return {**changed(transformers=["t.yaml"]), "t.yaml": {"apiVersion": "builtin", "kind": "List", "items": [patch]}}


WAYS = {
    "git's own file": lambda top: {**generated(".git/config"), ".git/config": CONFIG_MAP["data"]["Corefile"]},
    "a list of plugins": lambda top: listed(f"{top}/own.yaml"),
    "a path that looks like a patch": lambda top: changed(patchesStrategicMerge=[f"a: b{'/..' * 20}{top}/own.yaml"]),
    "no checkout": lambda top: generated("../own"),
    "no checkout, and a hidden folder": lambda top: changed(patches=[{"path": "../.config/own.yaml"}]),
}


@pytest.fixture
def repo(tmp_path):
    lay_out(tmp_path, {"own.yaml": CONFIG_MAP, ".config/own.yaml": CONFIG_MAP, "own": CONFIG_MAP["data"]["Corefile"]})
    (tmp_path / "repo").mkdir()
    return tmp_path / "repo"


@pytest.mark.parametrize("way", WAYS)
def test_a_build_reads_no_private_file(repo, way):
    files = WAYS[way](repo.parent) | ({} if "no checkout" in way else {".git/HEAD": ""})
    found = api.audit({"noloop_manifests": [lay_out(repo, files)]})
    assert PRIVATE not in json.dumps([found.report, found.files])
    assert "kustomization.yaml" in json.dumps(found.report["findings"])


@pytest.mark.parametrize("target", ["../own.yaml", "../.config"])
def test_a_link_out_of_a_checkout_is_named_and_not_followed(repo, target):
    (repo / "link.yaml").symlink_to(target)
    found = api.audit({"noloop_manifests": [lay_out(repo, {".git/HEAD": "", "a.yaml": coredns(GOOD)})]})
    assert PRIVATE not in (text := json.dumps(found.report))
    assert "leads out of the repository" in text


def test_without_git_a_base_may_lie_beside_the_given_folder(repo):
    lay_out(repo, base(GOOD) | overlay("prod", BAD))
    found = api.audit({"noloop_manifests": [str(repo / "prod")]})
    assert "forward-loop" in {finding["code"] for finding in found.report["findings"]}


@pytest.mark.parametrize("setting", [{"noloop_manifests": ["../own.yaml"]}, {"noloop_charts": ".,.."}])
def test_the_repositorys_settings_name_no_path_outside_it(repo, monkeypatch, setting):
    monkeypatch.chdir(lay_out(repo, {".noloop.yml": {"noloop_manifests": ["."], **setting}}))
    done = CliRunner().invoke(main, ["audit"])
    assert done.exit_code == 2
    assert "leads out of the repository" in done.output
