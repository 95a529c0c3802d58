---
argument_specs:
  main:
    short_description: Give each kubelet a resolv.conf that can't loop
    description:
      - Writes the planned files and static pod manifests, restarts the kubelets whose setting changed, and changes
        kubeadm's shared kubelet configuration.
    author: The noloop.dns maintainers (!UNKNOWN)
    options:
      noloop_restart_api_server:
        description:
          - Allow a restart of the cluster's only API server. Without it, a change that needs one is refused.
        type: bool
        default: false
      noloop_batch_size:
        description:
          - How many workers restart their kubelet at a time, after the canary. Ansible's forks limit it too.
        type: int
        default: 5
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
