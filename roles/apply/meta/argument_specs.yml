---
argument_specs:
  main:
    short_description: Apply the plan in a safe order, and verify it
    description:
      - Does the work of the roles C(kubelet), C(coredns), C(occm) and C(verify) as one change. The role C(plan) must
        have run.
    author: The noloop.dns maintainers (!UNKNOWN)
    examples: |
      - name: Make the plan
        ansible.builtin.import_role:
          name: noloop.dns.plan

      - name: Apply it, with two workers at a time
        ansible.builtin.import_role:
          name: noloop.dns.apply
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
      noloop_verify:
        description:
          - Query cluster DNS after the change, and undo a change that broke it.
        type: bool
        default: true
      noloop_verify_name:
        description:
          - An outside name that pods must be able to resolve. By default, one that the cluster is known to need.
        type: str
        default: ""
      noloop_keep_edits:
        description:
          - Let a rollback leave the files and objects that were edited since, instead of refusing.
        type: bool
        default: false
      noloop_undo:
        description:
          - What a rollback takes back. V(last) is the latest run that changed anything, and V(all) is every run.
        type: str
        choices: [all, last]
        default: all
