---
argument_specs:
  main:
    short_description: Check that the cluster is as planned, and that names resolve
    description:
      - Fails if a file, object or DNS pod differs from the plan, or if cluster DNS does not resolve an inside and an
        outside name, or if a name in C(noloop_expect) does not resolve.
      - Undoes a change that has not been verified before and that broke DNS, unless the state before it was broken
        too.
    author: The noloop.dns maintainers (!UNKNOWN)
    examples: |
      - name: Make the plan
        ansible.builtin.import_role:
          name: noloop.dns.plan

      - name: Check that it is in place, and that a name resolves
        ansible.builtin.import_role:
          name: noloop.dns.verify
        vars:
          noloop_verify_name: registry.corp.example
    options:
      noloop_verify_name:
        description:
          - An outside name that pods must be able to resolve. By default, one that the cluster is known to need.
        type: str
        default: ""
      noloop_timeout:
        description:
          - Seconds to wait for a kubelet or pod to become healthy after a change.
        type: int
        default: 180
      noloop_settle_seconds:
        description:
          - Seconds for which a kubelet or pod must then stay healthy.
        type: int
        default: 5
      noloop_reconnect_seconds:
        description:
          - Seconds after an API server's restart in which no serving DNS pod is replaced. The nodes' proxies need
            that long to reconnect.
        type: int
        default: 120
      noloop_lock_seconds:
        description:
          - Seconds until the locks of a run that has died expire. A run with many restarts holds them for longer.
        type: int
        default: 900
