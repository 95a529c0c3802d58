# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Ansible module: the objects of a live cluster that bear on DNS."""

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_facts
short_description: Read the Kubernetes objects that bear on DNS (internal)
description:
  - Reads Nodes, Services, DNS servers with their ConfigMaps and pods, and the workloads that a cluster may wait for.
  - Of the Events and logs of DNS pods that are not ready, only recognised phrases remain.
  - Objects are cut down on the host that runs the module. Of arguments and environment variables only hosts,
    addresses and DNS flags remain. Of a cloud controller's Secret only the host of its C(auth-url) remains.
  - It needs neither C(kubectl) nor a Python package. Proxy variables in the environment are ignored.
  - It is no interface. Use the roles.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  kubeconfig:
    description:
      - A kubeconfig on the host that runs the module.
      - The user may have a client certificate, a token or an exec plugin.
    type: path
    required: true
  context:
    description: The context to use, if not the current one.
    type: str
    default: ""
  known_nodes:
    description: The Nodes whose files are read, so that their kubelets need not be asked for their settings.
    type: list
    elements: str
    default: []
attributes:
  check_mode:
    description: Can run in check mode, as it changes nothing.
    support: full
"""

EXAMPLES = r"""
- name: Audit the cluster
  ansible.builtin.import_playbook: noloop.dns.audit
"""

RETURN = r"""
objects:
  description: The objects that could be read. Further keys say what could not, and why.
  type: list
  elements: dict
  returned: always
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube import reading


def main() -> None:
    options = {
        "kubeconfig": {"type": "path", "required": True},
        "context": {"type": "str", "default": ""},
        "known_nodes": {"type": "list", "elements": "str", "default": []},
    }
    module = AnsibleModule(options, supports_check_mode=True)
    module.exit_json(changed=False, **reading.read(**module.params))


if __name__ == "__main__":
    main()
