"""The command that ends a run reaches the same hosts, makes the same plan, and shows no secret."""

import json
import shlex

from plugins.plugin_utils.runtime.inventory import command_like


def test_the_limit_and_the_clusters_facts_are_kept():
    extra = {"upstream_dns_servers": "192.0.2.53", "noloop_root": "/images/{{ inventory_hostname }}"}
    given = {"subset": "w1,rack 2", "vault_ids": ["prod@prompt"], "extra_vars": ["@dns_domain.yml", json.dumps(extra)]}
    line = command_like(given, ["my hosts"], extra | {"dns_domain": "from.file"}).to_run("cluster")
    assert shlex.split(line) == [
        *("ansible-playbook", "-i", "my hosts", "--limit", "w1,rack 2", "--vault-id", "prod@prompt"),
        *("-e", "@dns_domain.yml", "-e", json.dumps(extra), "noloop.dns.cluster"),
    ]


def test_what_may_be_secret_is_named_and_not_shown():
    extra = {"ansible_become_password": "hunter2", "external_openstack_auth_url": "https://a:hunter2@k.example"}
    given = {"extra_vars": [f"{name}={value}" for name, value in extra.items()]}
    assert command_like(given, [], extra).to_run("audit") == (
        "ansible-playbook noloop.dns.audit  # add your -e for ansible_become_password and external_openstack_auth_url"
    )


def test_the_context_that_was_current_is_pinned():
    command = command_like({}, [], {}, ("/keys/config", "staging"))
    assert shlex.split(command.to_run("cluster"))[1:3] == ["-e", '{"noloop_kube_context": "staging"}']
    assert command.kubectl == ("kubectl", "--kubeconfig", "/keys/config", "--context", "staging")


def test_a_kubeconfig_that_is_no_file_is_not_shown():
    extra = {"noloop_kubeconfig": "token: hunter2"}
    assert "hunter2" not in command_like({"extra_vars": [json.dumps(extra)]}, [], extra).to_run("audit")
