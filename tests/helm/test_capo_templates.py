"""The templates of Cluster API's OpenStack provider, in $CAPO_DIR, raise no false alarm."""

import os
import re
from pathlib import Path

import pytest

from tests.cases.fleet import Fleet

FOLDER = Path(os.environ.get("CAPO_DIR", ""), "templates")
TEMPLATES = sorted(path.name for path in FOLDER.glob("cluster-template*.yaml")) or ["cluster-template.yaml"]


def audit(folder, name, name_server):
    """With a name server, the variables are filled in, as by clusterctl."""
    paths = [FOLDER / name, *(FOLDER.glob("clusterclass-*.yaml") if "topology" in name else ())]
    texts = [path.read_text() for path in paths]
    if name_server:
        texts = [text.replace("${OPENSTACK_DNS_NAMESERVERS}", name_server) for text in texts]
        texts = [re.sub(r"\$\{\w+(?::=([^}]*)|%[^}]*)?\}", lambda found: found[1] or "dev", text) for text in texts]
    return Fleet(folder, {"manifests": [{"text": text} for text in texts]}).in_process("audit")


@pytest.mark.parametrize("name_server", ["198.51.100.53", ""])
@pytest.mark.parametrize("name", TEMPLATES)
def test_no_false_alarm(tmp_path, name, name_server):
    run = audit(tmp_path, name, name_server)
    assert (run.report["installer"], run.report["verdict"]) == ("cluster-api", "incomplete"), run.log
    assert {one["code"] for one in run.report["findings"]} == {"not-inspected"}


def test_a_name_server_in_the_pod_subnet_is_found(tmp_path):
    assert "upstream-unreachable" in audit(tmp_path, "cluster-template.yaml", "192.168.0.53").codes()
