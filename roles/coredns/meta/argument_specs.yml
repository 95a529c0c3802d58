---
argument_specs:
  main:
    short_description: Apply the planned Corefiles, and recreate stale DNS pods
    description:
      - Changes the Corefiles of CoreDNS and the node cache, and recreates their pods while the others go on
        answering.
      - Without a running cluster it names the file to apply.
    author: The noloop.dns maintainers (!UNKNOWN)
    examples: |
      - name: Make the plan
        ansible.builtin.import_role:
          name: noloop.dns.plan

      - name: Apply only its Corefiles
        ansible.builtin.import_role:
          name: noloop.dns.coredns
        vars:
          noloop_timeout: 300
    options:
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
