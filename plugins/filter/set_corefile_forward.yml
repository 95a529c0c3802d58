DOCUMENTATION:
  name: set_corefile_forward
  short_description: Point one zone of a Corefile at other upstreams
  version_added: 0.1.0
  author: The noloop.dns maintainers (!UNKNOWN)
  description:
    - Changes the upstreams of the zone's forward, and keeps every other byte.
    - If the zone's server block has no forward, adds one. If the zone has no block, adds one with C(errors),
      C(cache) and the C(bind) lines of the block that served it before.
    - Fails if the forward also serves other zones, through a shared block or snippet.
    - Doesn't look into imported files, and doesn't check the upstreams. See P(noloop.dns.usable_upstreams#filter).
  positional: upstreams, zone
  options:
    _input:
      description: The Corefile's text.
      type: str
      required: true
    upstreams:
      description: From 1 to 15 upstreams, each a single word such as V(192.0.2.53:5353) or V(/etc/resolv.conf).
      type: list
      elements: str
      required: true
    zone:
      description: The zone.
      type: str
      default: .
    port:
      description: The port of the server block.
      type: int
      default: 53

EXAMPLES: |
  - name: Name the upstreams
    ansible.builtin.assert:
      that: "'forward . 192.0.2.53 # site' in corefile | noloop.dns.set_corefile_forward(['192.0.2.53'])"
    vars:
      corefile: |
        .:53 {
            forward . /etc/resolv.conf # site
        }

RETURN:
  _value:
    description: The new Corefile.
    type: str
