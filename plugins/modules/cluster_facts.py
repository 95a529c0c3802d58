"""Ansible module: the objects of a live cluster that bear on DNS."""

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_facts
short_description: Read the Kubernetes objects that bear on DNS
description:
  - Reads Nodes, Services, DNS servers with their ConfigMaps and pods, and the workloads that a cluster may wait for.
  - Objects are cut down on the host that runs the module. Of arguments and environment variables only hosts,
    addresses and DNS flags remain. Of a cloud controller's Secret only the host of its C(auth-url) remains.
  - An API server that is down is no failure; see RV(error).
  - It needs neither C(kubectl) nor a Python package. Proxy variables in the environment are ignored.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  kubeconfig:
    description:
      - A kubeconfig on the host that runs the module. Its current context is used.
      - The user may have a client certificate, a token or an exec plugin.
    type: path
    required: true
attributes:
  check_mode:
    description: Can run in check mode, as it changes nothing.
    support: full
"""

EXAMPLES = r"""
- name: Read the cluster from a control plane node
  noloop.dns.cluster_facts:
    kubeconfig: /etc/kubernetes/admin.conf
  become: true
  register: cluster
"""

RETURN = r"""
objects:
  description: The objects, each with C(apiVersion) and C(kind). If RV(error) is set, only those that were read.
  type: list
  elements: dict
  returned: always
error:
  description: Why the cluster could not be read, in whole or in part; or empty.
  type: str
  returned: always
forbidden:
  description: The requests that the kubeconfig has no right to make.
  type: list
  elements: str
  returned: always
  sample: [list services]
server:
  description: The API server's URL.
  type: str
  returned: always
version:
  description: The API server's version.
  type: str
  returned: always
  sample: v1.34.3
unfinished:
  description: Whether the cluster's journal holds steps that an earlier run did not finish.
  type: bool
  returned: always
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube import reading


def main() -> None:
    module = AnsibleModule({"kubeconfig": {"type": "path", "required": True}}, supports_check_mode=True)
    module.exit_json(changed=False, **reading.read(module.params["kubeconfig"]))


if __name__ == "__main__":
    main()
