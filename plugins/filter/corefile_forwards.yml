DOCUMENTATION:
  name: corefile_forwards
  short_description: List the forwards of a Corefile
  version_added: 0.1.0
  author: The noloop.dns maintainers (!UNKNOWN)
  description:
    - Parses a Corefile as CoreDNS does, with its snippets, and fails with the line on a syntax error.
    - Reads no file. M(noloop.dns.coredns_facts) follows imports on a host.
  options:
    _input:
      description: The Corefile's text.
      type: str
      required: true
    imports:
      description:
        - The text of the files that it may import, by path. A relative path starts from C(/etc/coredns).
        - An import that matches none of them adds nothing.
      type: dict
    env:
      description: Values for the placeholders C({$NAME}) and C({%NAME%}). Others stay as they are written.
      type: dict

EXAMPLES: |
  - name: List every upstream
    ansible.builtin.assert:
      that: corefile | noloop.dns.corefile_forwards | map(attribute='to') | flatten == ['/etc/resolv.conf']
    vars:
      corefile: |
        .:53 {
            forward . /etc/resolv.conf
        }

RETURN:
  _value:
    description: The forwards, in the Corefile's order.
    type: list
    elements: dict
    contains:
      server:
        description: The keys of its server block.
        type: list
        elements: str
      from:
        description: Its first argument.
        type: str
      zones:
        description: The zones that both it and its block cover, in lower case. The root zone is V(.).
        type: list
        elements: str
      to:
        description: Its upstreams, as written.
        type: list
        elements: str
      targets:
        description:
          - Each upstream's C(kind) (V(address), V(file), V(name) or V(placeholder)), C(host), C(port) and C(scheme),
            and as C(suffix) the interface or TLS server name after a percent sign.
        type: list
        elements: dict
      options:
        description: The arguments of each option in its block, such as C(except) or C(policy).
        type: dict
      line:
        description: Its line.
        type: int
      file:
        description: The imported file that holds it, or an empty string.
        type: str
