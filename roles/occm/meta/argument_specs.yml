---
argument_specs:
  main:
    short_description: Keep the workloads that the cluster waits for off cluster DNS
    description:
      - Sets C(dnsPolicy) and C(hostAliases) of cloud controllers and network plugins as planned.
      - Recreates the pod of a cloud controller that idles after a failed look-up.
      - Without a running cluster it names the Helm values to apply.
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
      noloop_lock_seconds:
        description:
          - Seconds after its last step at which a dead run's locks expire. A run with many restarts asks for more.
        type: int
        default: 900
