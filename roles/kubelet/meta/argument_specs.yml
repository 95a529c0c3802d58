---
argument_specs:
  main:
    short_description: Give each kubelet a resolv.conf that can't loop
    description:
      - Writes the planned files and static pod manifests, restarts the kubelets whose setting changed, and changes
        kubeadm's shared kubelet configuration.
    author: The noloop.dns maintainers (!UNKNOWN)
    examples: |
      - name: Make the plan
        ansible.builtin.import_role:
          name: noloop.dns.plan

      - name: Apply only its changes to nodes
        ansible.builtin.import_role:
          name: noloop.dns.kubelet
        vars:
          noloop_batch_size: 2
    options:
      noloop_restart_api_server:
        description:
          - Allow a restart of the cluster's only API server. Without it, a change that needs one is refused.
        type: bool
        default: false
      noloop_batch_size:
        description:
          - How many workers restart their kubelet at a time, after a first one has done so alone.
          - Ansible's forks limit it too.
        type: int
        default: 5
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
