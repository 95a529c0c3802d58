summary: "The kubelet's resolvConf file {path}, set by {set_by}, {fault}."
empty-path: (an empty string)
variable-fix: "Correct {variable} in the inventory, or remove it and let noloop.dns.cluster pick the file."
gives-loopback: makes the kubelet give pods 127.0.0.1
left-over: "is left over from {daemon}, which doesn't run: after a reboot it is gone"
no-server: names no server
only-cluster-dns: "names only the cluster's own DNS ({addresses:, })"
unusable: "names {address}, which {reason}"
not-read: was not read
not-read-fix: Set kube_resolv_conf to that path for one run, so that it is read.
volatile: lies in a folder that a reboot empties, and no known program writes it
volatile-fix: Make sure that something writes it before the kubelet starts, or move it to /etc.
own-address: the node's own address
no-listener: "names {address}, where no resolver that noloop.dns can read listens"
no-listener-fix: Make sure that something answers there, and that it doesn't ask the cluster.
sosreport: "The sosreport doesn't hold {lacks}, so what depends on that is not proven."
sosreport-fix: Copy that from the node into the sosreport, or audit the node itself.
no-service: "The kubelet needs {path}, but no kubelet.service starts it, so noloop.dns can't change or restart it."
no-service-fix: Give it a file of usable upstreams with --resolv-conf, where it is started, and restart it.
