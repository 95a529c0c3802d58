# A Corefile that does not fit the pod that runs it.
failing-probe: "A pod of {server} fails the {probe}, so {effect}: {corefile} has no `{plugin}` on port {port}."
failing-probe-fix: "Write `{plugin} :{port}` in a server block, or make the probe fit the Corefile."
never-ready: "it never becomes ready"
restarted: "the kubelet restarts it again and again"
missing-import: "A new pod of {server} can't start: {corefile} imports {path}, but {why}."
missing-import-fix: "Mount that file in the pod."
missing-data: "{plugin} has no names to serve: it reads {path}, but {why}. See {where}."
missing-data-fix: "Mount that file in the pod, or correct the path."
no-mount: "{workload} mounts nothing there"
not-in-items: "the `items` of its volume in {workload} leave it out"
no-such-key: "{config_map} has no such key"
no-upstream-service: "A new pod of {server} can't start: {flag} names the Service {service}, which doesn't exist."
own-upstream-service: >-
  The node cache sends the names of Services to itself: {flag} names {service}, whose address is also in its -localip.
upstream-service-fix: >-
  Give CoreDNS's pods a second Service, such as kube-dns-upstream, and name that one in -upstreamsvc.
shared-port: >-
  {plugins} both listen on port {port}, by {where}. Either may get a request, so about half of the probes or scrapes
  there get 404.
shared-port-fix: "Give each a port of its own, and make the pod's probes fit."
