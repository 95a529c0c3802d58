summary: "No pod of {server} is ready: {why}. {cause}"
cause: "The cause is {ids:3}."
likely-cause: "The likely cause is {ids:3}."
no-cause: No other finding explains that.
denied: "No other finding explains that. The kubeconfig may not {requests: or }, which might tell more."
cause-fix: "Fix {ids:3}. If the pods stay down, run the audit again."
network-fix: Install the network plugin, or fix it. Until then, this is to be expected.
replicas-fix: "Raise its replicas. If an autoscaler sets them, add it to noloop_manifests, or accept the finding."
events-fix: "See `kubectl -n {namespace} get pods,events`. An audit with a kubeconfig reads those."
describe-fix: "See `kubectl -n {namespace} describe pod {pod}`."
logs-fix: "See `kubectl -n {namespace} describe pod {pod}` and `kubectl -n {namespace} logs --previous {pod}`."
memory-fix: "Raise its memory limit, or find what floods it. {look}"
rollout: "No pod of {server} is ready yet, in the middle of a rollout."
rollout-fix: Run again once it is over.
cache: "The node cache is not ready on {nodes:20}: {why}. {effect}"
local: >-
  {service} has internalTrafficPolicy Local, and no pod of CoreDNS is ready on {nodes:20}: {why}. {effect}
too-few: >-
  {service} has internalTrafficPolicy Local, but {workload} has {replicas} {replicas:pod|pods} for {count} nodes. Pods on
  a node without one resolve no name.
local-fix: "Remove that internalTrafficPolicy, or run CoreDNS as a DaemonSet that tolerates every taint."
no-pod-there: "it has no pod there"
no-pod-there-fix: "Give its DaemonSet the tolerations and the node selector that cover every node."
cut-off: "Pods there have no other DNS server."
not-cut-off: "Pods there are not known to depend on it."
some-nodes: some nodes
