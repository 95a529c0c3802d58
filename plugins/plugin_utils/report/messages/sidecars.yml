---
summary: >-
  The init {names:container|containers} {names} ({where}) may fail to resolve any name: {names:it starts|they start}
  before
  {sidecar}.
own: "the sidecar that serves the pod's DNS at {address}"
own-fix: "Make the DNS sidecar the first of the initContainers, with restartPolicy: Always."
mesh: "the sidecar to which {product} sends the pod's DNS queries"
mesh-fix: >-
  Let {product} inject a native sidecar, which starts first. Or give the init container runAsUser {user}, whose traffic
  is not captured.
