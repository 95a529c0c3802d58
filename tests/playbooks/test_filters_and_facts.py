"""The filters and coredns_facts, through the real ansible-playbook."""

import base64
import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.lab.ansible import COLLECTIONS, REPOSITORY, VENV

pytestmark = pytest.mark.compat


def play(folder, tasks, **variables):
    variables["ansible_python_interpreter"] = os.environ.get("NOLOOP_TEST_PYTHON") or sys.executable
    book = [{"hosts": "localhost", "gather_facts": False, "vars": variables, "tasks": tasks}]
    (folder / "play.yml").write_text(json.dumps(book))
    environment = {"ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS), "ANSIBLE_HOME": str(folder), "LC_ALL": "C.UTF-8"}
    result = subprocess.run(
        [VENV / "bin/ansible-playbook", "-vvv", folder / "play.yml"],
        env=os.environ | environment,
        input="",
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr
    return result.stdout + result.stderr


def holds(*conditions):
    return {"assert": {"that": list(conditions)}}


def test_the_documented_examples_hold_and_results_are_never_templates(tmp_path):
    pages = [yaml.safe_load(page.read_text()) for page in (REPOSITORY / "plugins/filter").glob("*.yml")]
    results = {
        "conf": "{{ resolv_conf | b64decode | noloop.dns.parse_resolv_conf }}",
        "forwards": "{{ corefile | b64decode | noloop.dns.corefile_forwards }}",
        "edited": "{{ corefile | b64decode | noloop.dns.set_corefile_forward(lazy | map('lower')) }}",
    }
    tasks = [task for page in pages for task in yaml.safe_load(page["EXAMPLES"])]
    tasks += [
        {"set_fact": results},
        holds("conf.search[0] | length == 7", "forwards[0].options.except[0] | length == 7"),
        holds("'6*7' in edited", "'forward . ::a {' in edited"),
        {"debug": {"msg": "{{ missing | noloop.dns.usable_upstreams }}"}, "ignore_errors": True},
        {"debug": {"msg": "{{ '. {' | noloop.dns.corefile_forwards }}"}, "ignore_errors": True},
    ]
    output = play(
        tmp_path,
        tasks,
        resolv_conf=base64.b64encode(b"search {{6*7}}\n").decode(),
        corefile=base64.b64encode(b". {\n forward . ::1 {\n  except {{6*7}}\n }\n}\n").decode(),
        lazy=["{{ '::' ~ 'A' }}"],
    )
    assert "'missing' is undefined" in output
    assert "corefile_forwards: line 1: '{' is never closed" in output


def test_coredns_facts_reads_a_root_and_keeps_secrets_out_of_the_log(tmp_path):
    (tmp_path / "etc/coredns").mkdir(parents=True)
    (tmp_path / "etc/resolv.conf").write_text("nameserver 192.0.2.53\n")
    (tmp_path / "etc/coredns/broken").write_text("\n. {\n")
    corefile = tmp_path / "etc/coredns/Corefile"
    corefile.write_text(". {\n etcd {\n  credentials me hunter2\n }\n forward . /etc/resolv.conf {$UP}\n}\n")
    common = {"root": str(tmp_path), "env": {"UP": "::2"}}
    tasks = [
        {"noloop.dns.coredns_facts": {"path": "/etc/coredns/Corefile", **common}},
        holds("ansible_facts.coredns.upstreams == ['192.0.2.53', '::2']"),
        {"noloop.dns.coredns_facts": {"content": f"{{{{ lookup('file', '{corefile}') }}}}", **common}, "register": "r"},
        holds("r.ansible_facts.coredns.servers[0].plugins == ['etcd', 'forward']", "r is not changed"),
        {"noloop.dns.coredns_facts": {"path": "/etc/coredns/broken", **common}, "ignore_errors": True},
    ]
    output = play(tmp_path, tasks)
    assert "/etc/coredns/broken, line 2: '{' is never closed" in output
    assert "hunter2" not in output
