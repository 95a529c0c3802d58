---
object: "{kind} {name}"
traced: "{object} is followed in each query's path."
harmless: "{object} can't keep a query from a DNS server."
policy: "{object} may block DNS traffic, and the rules of this {product} policy are not evaluated."
policy-fix: >-
  Make sure that pods still reach their DNS server on port 53, and that it reaches its upstreams and the API server.
  Then add this finding to noloop_accept.
redirect: "{object} may make {product} send DNS traffic another way, which is not evaluated."
redirect-fix: Make sure that names resolve in the pods that it applies to. Then add this finding to noloop_accept.
mesh: "{object} sets up a service mesh that captures the DNS queries of its pods. The mesh's answers are not evaluated."
mesh-fix: Make sure that names resolve in a pod of the mesh. Then add this finding to noloop_accept.
mutation: "{object} lets {product} change DNS settings as objects are created, which is not evaluated."
mutation-fix: >-
  Make sure that it leaves out the DNS servers, the network plugin and the cloud controller. Then add this finding to
  noloop_accept.
patch: "{object} has patches that may change a DNS setting, and they are not applied in this audit."
patch-fix: Give the rendered objects in noloop_manifests in its place.
partial: "{object} is given only in part, as a patch that may bear on DNS. It is not applied in this audit."
partial-fix: Give the whole object in noloop_manifests in its place, as `kubectl kustomize` or `kubectl get` prints it.
daemon: "The node sends queries to {address}, where {product} answers by rules that are not evaluated."
resolver: "The node sends queries to {address}, where it is not known which program answers."
resolver-fix: >-
  Make sure that it answers after a reboot, while no pod runs, and that it doesn't ask cluster DNS. Then add this
  finding to noloop_accept.
forbidden: "The kubeconfig may not {request}, so it is not known whether such an object touches DNS."
forbidden-fix: Apply deploy/audit-role.yaml of this version of noloop.dns, or use a kubeconfig with that right.
failed: "The request to {request} failed, so it is not known whether such an object touches DNS: {error}."
failed-fix: Run again once the API server answers it.
