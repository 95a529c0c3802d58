DOCUMENTATION:
  name: usable_upstreams
  short_description: Keep the DNS servers that a pod can use as upstreams
  version_added: 0.1.0
  author: The noloop.dns maintainers (!UNKNOWN)
  description:
    - Drops loopback and unspecified addresses in any spelling, multicast, IPv6 link-local, the cluster's own
      addresses, addresses of a family that pods lack, and text that is no address.
    - Checks only the addresses. To learn whether a resolver sends queries back, run the C(noloop.dns.audit) playbook.
    - Each list may also be a string, with commas or spaces between its items.
  options:
    _input:
      description: The candidates.
      type: list
      elements: str
      required: true
    cluster_dns:
      description: The addresses of the cluster's DNS Service.
      type: list
      elements: str
    node_cache:
      description: The addresses of the node cache.
      type: list
      elements: str
    service_subnets:
      description: The service subnets.
      type: list
      elements: str
    pod_subnets:
      description: The pod subnets.
      type: list
      elements: str
    families:
      description:
        - The address families that pods have, V(ipv4) or V(ipv6).
        - By default those of O(pod_subnets), else those of O(service_subnets), else both.
      type: list
      elements: str

EXAMPLES: |
  - name: Drop the stub and the cluster's own address
    ansible.builtin.assert:
      that: servers | noloop.dns.usable_upstreams(service_subnets='10.233.0.0/18') == ['192.0.2.53']
    vars:
      servers: [127.0.0.53, 10.233.0.3, 192.0.2.53]

RETURN:
  _value:
    description: The usable addresses in their order, each once and in its shortest spelling.
    type: list
    elements: str
