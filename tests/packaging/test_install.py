"""Each way to install, used outside the checkout. $NOLOOP_TEST_VENV names the ansible-core."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import yaml

from plugins.filter.resolvers import FilterModule
from tests.lab.ansible import REPOSITORY, VENV

SHIPPED = {"changelogs", "deploy", "docs", "examples", "meta", "playbooks", "plugins", "roles"}
SHIPPED |= {"CHANGELOG.rst", "LICENSE", "README.md"}
LITTER = (".venv/x", ".venv-oldest/x", "build/x", "noloop-output/x", "examples/noloop-output/x", "old.tar.gz")
VERSION = yaml.safe_load((REPOSITORY / "galaxy.yml").read_text())["version"]
NO_SERVER = "{current-context: lab, contexts: [{name: lab, context: {cluster: gone}}]}"
CACHES = (".mypy_cache/x", "plugins/.ruff_cache/x", "plugins/__pycache__/x", "roles/plan/.ansible/x")


def run(*words, cwd, status=0):
    """With no setting of this checkout, so only what was installed under `cwd` can be found."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE", "PYTHON", "GIT"))
    }
    environment |= {"ANSIBLE_HOME": f"{cwd}/home", "LC_ALL": "C.UTF-8", "PATH": f"{VENV}/bin:{os.environ['PATH']}"}
    done = subprocess.run(words, cwd=cwd, env=environment, input="", capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository with today's files, and what working in it leaves behind."""
    folder = tmp_path_factory.mktemp("source") / "dns"
    ignore = shutil.ignore_patterns(".git", ".venv*", "build", "__pycache__", ".*_cache", ".ansible", ".hypothesis")
    shutil.copytree(REPOSITORY, folder, symlinks=True, ignore=ignore)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Test", cwd=folder)
    for name in (*LITTER, *CACHES):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    return folder


@pytest.fixture(scope="module")
def tarball(checkout):
    run("ansible-galaxy", "collection", "build", checkout, cwd=checkout.parent)
    return next(checkout.parent.glob("noloop-dns-*.tar.gz"))


def install(source, folder) -> Path:
    run("ansible-galaxy", "collection", "install", source, cwd=folder)
    return folder / "home/collections/ansible_collections/noloop/dns"


def test_the_tarball_holds_the_product_and_nothing_else(tarball):
    with tarfile.open(tarball) as archive:
        names = set(archive.getnames())
    assert {name.split("/")[0] for name in names} == SHIPPED | {"FILES.json", "MANIFEST.json"}
    assert names.isdisjoint(LITTER + CACHES)


@pytest.mark.parametrize("way", ["tarball", "git"])
def test_an_installed_collection_audits_its_example(way, tarball, checkout, tmp_path):
    collection = install(tarball if way == "tarball" else f"git+file://{checkout}", tmp_path)
    assert not (collection / "tests").exists()
    run(
        "ansible-playbook",
        "-i",
        collection / "examples/fleet/inventory.yml",
        "noloop.dns.audit",
        cwd=tmp_path,
        status=2,
    )
    report = json.loads((tmp_path / "noloop-output/report.json").read_text())
    assert (report["verdict"], report["complete"], report["refused"]) == ("errors", True, False)
    assert {"forward-loop", "bootstrap-deadlock"} <= {finding["code"] for finding in report["findings"]}
    assert "Cluster DNS has errors" in (tmp_path / "noloop-output/report.html").read_text()


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_pip_installs_the_command_and_the_collection(way, checkout, tmp_path):
    pip = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
    programs, source = tmp_path / "environment/bin", f"git+file://{checkout}"
    if way == "wheel":
        run(*pip, "wheel", "--no-deps", checkout, cwd=tmp_path)
        (source,) = tmp_path.glob("noloop_dns-*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent, cwd=tmp_path)
    install = (*pip, "--python", programs / "python", "install", "--no-compile")
    run(*install, source, cwd=tmp_path)
    shutil.copytree(checkout / "examples/fleet", tmp_path / "fleet", symlinks=True)
    shutil.copytree(tmp_path / "fleet/manifests", tmp_path / "base", ignore=shutil.ignore_patterns("occm.yaml"))
    (tmp_path / "config").write_text(NO_SERVER)

    def noloop(*words, status=0):
        return run("env", f"KUBECONFIG={tmp_path}/config", programs / "noloop", *words, cwd=tmp_path, status=status)

    assert "context lab" in noloop("audit", status=2)
    assert "bootstrap-deadlock" in noloop("audit", "fleet/manifests", "--output-dir", "out", status=1)
    assert "Symptom" in (tmp_path / "out/report.html").read_text()
    assert "forward" in noloop("explain", "db.corp.example", "-n", "shop", "-f", "base")
    assert "NEW ERROR bootstrap-deadlock" in noloop("diff", "base", "fleet/manifests")
    assert run(programs / "kubectl-noloop", "--version", cwd=tmp_path) == f"noloop {VERSION}\n"
    run(*install, "ansible-core", cwd=tmp_path)
    log = run(programs / "ansible-playbook", "-i", "fleet/inventory.yml", "noloop.dns.audit", cwd=tmp_path, status=2)
    assert "ERROR forward-loop on w2" in log


def test_every_plugin_and_role_has_a_valid_page(tarball, tmp_path):
    collection = install(tarball, tmp_path)
    expected = {
        "module": {path.stem for kind in ("modules", "action") for path in collection.glob(f"plugins/{kind}/*.py")},
        "lookup": {path.stem for path in collection.glob("plugins/lookup/*.py")},
        "filter": set(FilterModule().filters()),
        "role": {path.name for path in collection.glob("roles/*")},
    }
    for kind, names in expected.items():
        full_names = {f"noloop.dns.{name}" for name in names - {"__init__"}}
        assert set(json.loads(run("ansible-doc", "--json", "-t", kind, *full_names, cwd=tmp_path))) == full_names
    checks = ("--plugin-docs", "--skip-rstcheck", "--validate-collection-refs", "dependent")
    run(Path(sys.prefix, "bin/antsibull-docs"), "lint-collection-docs", *checks, collection, cwd=tmp_path)


def test_the_metadata_agrees():
    assert VERSION in yaml.safe_load((REPOSITORY / "changelogs/changelog.yaml").read_text())["releases"]
    environment = yaml.safe_load((REPOSITORY / "meta/execution-environment.yml").read_text())
    assert (REPOSITORY / environment["dependencies"]["system"]).is_file()
