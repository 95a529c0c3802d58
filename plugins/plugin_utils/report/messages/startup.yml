api: the Kubernetes API
pod-network: the pod network
taint: the taint
dns-service: CoreDNS's Service
for-taint: "stays Pending, as it doesn't tolerate the taint {taint}"
for-pod-network: needs the pod network
for-api: needs the Kubernetes API
for-proxy: "has no route until {workload} runs"
for-cloud-controller: "stays on every node until {workload} lifts it"
for-workload: "is down until {workload} runs"
node-for-dns: "needs {names} to start pods, {why}"
