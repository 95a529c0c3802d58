---
argument_specs:
  main:
    short_description: Keep the workloads that the cluster waits for off cluster DNS
    description:
      - Sets C(dnsPolicy) and C(hostAliases) of cloud controllers and network plugins as planned.
      - Recreates the pod of a cloud controller that idles after a failed look-up.
      - Without a running cluster it names the Helm values to apply.
    author: The noloop.dns maintainers (!UNKNOWN)
    examples: |
      - name: Make the plan
        ansible.builtin.import_role:
          name: noloop.dns.plan

      - name: Apply only its changes to cloud controllers and network plugins
        ansible.builtin.import_role:
          name: noloop.dns.occm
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
      noloop_lock_seconds:
        description:
          - Seconds until the locks of a run that has died expire. A run with many restarts holds them for longer.
        type: int
        default: 900
