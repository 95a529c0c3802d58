#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Send DNS queries from a host."""

from __future__ import annotations

DOCUMENTATION = r"""
module: dns_probe
short_description: Ask DNS servers from a host, and tell how each one replied
version_added: 0.1.0
description:
  - Sends every query to every server at once, over IPv4 or IPv6, and needs only Python's standard library.
  - Asks only the servers in O(servers). It has no default server, and uses no search domain.
  - A server that fails is a result, not a failure of the task.
  - Takes at most O(attempts) times O(timeout) seconds, and one O(timeout) more if it turns to TCP.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  servers:
    description:
      - IP addresses, each with an optional port, such as V(192.0.2.53), V(192.0.2.53:5353) or V([2001:db8::53]:5353).
      - Servers times queries may be 256 at most.
    type: list
    elements: str
    required: true
  queries:
    description: What to ask each server.
    type: list
    elements: dict
    required: true
    suboptions:
      name:
        description: The whole name, in ASCII. The last dot is optional.
        type: str
        required: true
      type:
        description: The record type, one of A, AAAA, CNAME, MX, NS, PTR, SOA, SRV and TXT.
        type: str
        default: A
  timeout:
    description: Seconds to wait in each attempt, 30 at most.
    type: float
    default: 2
  attempts:
    description: How often to ask a silent server, 5 at most.
    type: int
    default: 2
  transport:
    description: How to ask.
    type: str
    default: auto
    choices:
      auto: UDP, then TCP if the reply is truncated.
      udp: UDP only.
      tcp: TCP only.
attributes:
  check_mode:
    description: Sends the same queries in check mode, since they change nothing.
    support: full
"""

EXAMPLES = r"""
- name: Ask both site resolvers for the registry
  noloop.dns.dns_probe:
    servers: [192.0.2.53, "[2001:db8::53]:53"]
    queries:
      - name: registry.corp.example
      - name: registry.corp.example
        type: AAAA
  register: probe
  failed_when: probe.results | selectattr('status', 'eq', 'answer') | list == []
"""

RETURN = r"""
results:
  description: One entry for each server and query, server by server. Repeated servers and queries count once.
  returned: success
  type: list
  elements: dict
  contains:
    server:
      description: The server's address.
      type: str
    port:
      description: The server's port.
      type: int
    name:
      description: The name, in lower case and without the last dot.
      type: str
    type:
      description: The record type.
      type: str
    status:
      description:
        - V(answer), V(nodata) (the name has no record of this type) or V(nxdomain) from a server that works.
        - V(refused) also stands for FORMERR and NOTIMP, and V(servfail) for any other error code.
        - V(truncated) if the reply was cut and TCP was not tried, or failed.
        - V(timeout) for silence, and V(unreachable) for no route or a closed port.
        - V(malformed) if all that came back was broken, or a reply to another query.
      type: str
    answers:
      description: The data of the records of that type, sorted. Odd bytes and braces are escaped as in a zone file.
      type: list
      elements: str
    authority_zone:
      description: The zone whose SOA record came with a negative reply, or an empty string.
      type: str
    ms:
      description: Milliseconds until the result was known.
      type: int
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.dns.client import TRANSPORTS, ask_all


def main() -> None:
    query = {"name": {"type": "str", "required": True}, "type": {"type": "str", "default": "A"}}
    module = AnsibleModule(
        argument_spec={
            "servers": {"type": "list", "elements": "str", "required": True},
            "queries": {"type": "list", "elements": "dict", "required": True, "options": query},
            "timeout": {"type": "float", "default": 2},
            "attempts": {"type": "int", "default": 2},
            "transport": {"type": "str", "default": "auto", "choices": list(TRANSPORTS)},
        },
        supports_check_mode=True,
    )
    params = module.params
    queries = [(entry["name"], entry["type"]) for entry in params["queries"]]
    try:
        results = ask_all(params["servers"], queries, params["timeout"], params["attempts"], params["transport"])
    except (ValueError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, results=results)


if __name__ == "__main__":
    main()
