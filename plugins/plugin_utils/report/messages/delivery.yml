---
# Changes that a plan needs, and that can't be made.
partial: "The fix changes the whole cluster, and not every node was inspected."
partial-fix: "Run on all nodes."
flag-wins: "The kubelet needs {path}, but {source} beats every file that noloop.dns may write."
flag-wins-fix: "Take that flag off the unit's command line."
no-node: "The host needs a change, but it has no kubelet and is in neither kube_control_plane nor kube_node."
no-node-fix: "Set noloop_installer if it is to be a node."
owned: "{kind} {key} must change, but it belongs to {owner}, which would put the old value back."
owned-fix: >-
  Make the change in {file} there (for OCCM's chart, pass occm-values.yaml), and run again. To patch the object
  directly, set noloop_patch_owned to true.
