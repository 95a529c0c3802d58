DOCUMENTATION:
  name: parse_resolv_conf
  short_description: Read a resolv.conf as the kubelet does
  version_added: 0.1.0
  author: The noloop.dns maintainers (!UNKNOWN)
  description:
    - Reads C(nameserver), C(search) and C(options) lines. The last C(search) line wins, and C(domain) is ignored.
    - Returns every name server as written, although pods get only the first three.
    - Fails, with the line, on a C(nameserver) line without a value. With such a file the kubelet starts no pod.
  options:
    _input:
      description: The file's text.
      type: str
      required: true

EXAMPLES: |
  - name: Read a resolv.conf
    ansible.builtin.assert:
      that: (text | noloop.dns.parse_resolv_conf).nameservers == ['127.0.0.53']
    vars:
      text: |
        nameserver 127.0.0.53
        search corp.example

RETURN:
  _value:
    description: The file's settings.
    type: dict
    contains:
      nameservers:
        description: The name servers, in order.
        type: list
        elements: str
      search:
        description: The search domains, without their last dots.
        type: list
        elements: str
      options:
        description: The options, such as V(ndots:2).
        type: list
        elements: str
