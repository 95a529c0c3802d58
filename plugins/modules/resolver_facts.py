# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Read how a node, and the pods on it, resolve names."""

from __future__ import annotations

DOCUMENTATION = r"""
module: resolver_facts
short_description: Read how a node and its kubelet resolve names
version_added: 0.1.0
description:
  - Finds the real upstream servers behind C(/etc/resolv.conf), through systemd-resolved, NetworkManager, dnsmasq,
    unbound, resolvconf, openresolv and netconfig.
  - Reads the DNS settings of the kubelet, RKE2 or k3s, and of the static pods.
  - Changes nothing and sends no query. Of a file that may hold secrets, it returns only the settings that bear on DNS.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  root:
    description:
      - A folder to treat as the node's C(/), such as a mounted image. Links resolve inside it.
      - Only files are then read, and a daemon counts as running if its files under C(/run) exist.
    type: path
    default: ""
  files:
    description: Further files in resolv.conf format to read, as the node sees them.
    type: list
    elements: str
    default: []
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
  diff_mode:
    description: Returns what has changed.
    support: N/A
    details: It changes nothing.
  facts:
    description: Returns facts about the host.
    support: full
notes:
  - Run it as root. A file that it may not read is listed in C(problems), and does not fail the task.
"""

EXAMPLES = r"""
- name: Read the node
  noloop.dns.resolver_facts:
  become: true
  register: resolver

- name: Show the servers behind the local stub
  ansible.builtin.debug:
    msg: "{{ resolver.upstreams | selectattr('zone', '==', '.') | map(attribute='address') }}"
"""

RETURN = r"""
upstreams:
  description:
    - The servers that the node's own queries end up at, with local resolvers followed.
    - Each has the zone that it is asked for and the file that names it.
  returned: success
  type: list
  elements: dict
  sample: [{address: 198.51.100.53, port: 53, zone: ., tls: false, source: /run/systemd/resolve/resolv.conf}]
ansible_facts:
  description: Facts about the node.
  returned: success
  type: complex
  contains:
    noloop_resolver:
      description: What the collection's checks start from. These are its main keys.
      type: complex
      contains:
        files:
          description: Each resolv.conf that matters, by path, without comments, or the reason why it can't be read.
          type: dict
        resolvers:
          description: The DNS daemons that run, with their listeners, upstreams and local zones.
          type: list
          elements: dict
        managers:
          description: The programs that write resolver files, with the servers that the network gave them.
          type: list
          elements: dict
        kubelet:
          description: A stand-alone kubelet's DNS flags and settings, each with its file. Null if there is none.
          type: dict
        rancher:
          description: The same for RKE2 or k3s. Null if there is none.
          type: dict
        unmanaged:
          description:
            - For a kubelet of k0s, MicroK8s, Talos or another installer that this collection doesn't know, the
              C(product), the C(evidence) for it, and where its C(setting) is. Null otherwise.
          type: dict
        static_pods:
          description: The DNS settings of each static pod, and the hosts that it names.
          type: list
          elements: dict
        names:
          description: The API endpoint, registries and Keystone host that the node must resolve.
          type: list
          elements: dict
        dns_pods:
          description: The CoreDNS and node cache pods on the node, with the servers in their own resolv.conf.
          type: list
          elements: dict
        pods:
          description: The running pods, with the servers in their own resolv.conf. Absent with O(root).
          type: list
          elements: dict
        lacks:
          description: If O(root) is an unpacked sosreport, what matters and is not in it.
          type: list
          elements: str
        problems:
          description: Files that could not be read or understood, with the line and the cause.
          type: list
          elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.node import facts


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "root": {"type": "path", "default": ""},
            "files": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    found = facts.read(module.params["root"] or "", module.params["files"] or [])
    if "error" in found:
        module.fail_json(msg=found["error"], root_is_no_folder=found["root_is_no_folder"])
    module.exit_json(changed=False, upstreams=found["upstreams"], ansible_facts={"noloop_resolver": found["snapshot"]})


if __name__ == "__main__":
    main()
