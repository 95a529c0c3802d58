---
argument_specs:
  main:
    short_description: Apply the planned Corefiles, and recreate stale DNS pods
    description:
      - Changes the Corefiles of CoreDNS and the node cache, and recreates their pods while the others go on
        answering.
      - Without a running cluster it names the file to apply.
    author: The noloop.dns maintainers (!UNKNOWN)
    options:
      noloop_timeout:
        description:
          - Seconds that each health gate waits.
        type: int
        default: 180
      noloop_settle_seconds:
        description:
          - Seconds for which a kubelet or pod must stay healthy to pass its gate.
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
          - Seconds after its last step at which a dead run's locks expire. A run with many restarts asks for more.
        type: int
        default: 900
