---
# Faults of the Service in front of a DNS server.
no-port: "{service} has no port 53, which is the only one that pods ask."
no-port-fix: "Add port 53 for UDP and TCP."
no-udp: "{service} has port 53 only for TCP, but pods ask over UDP."
no-udp-fix: "Add port 53 for UDP to it."
headless: "{service} is headless, so nothing answers at the address that pods ask."
headless-fix: "Create it again, with the kubelets' clusterDNS as its clusterIP."
selector: "{service} selects pods by {labels}, which those of {workload} don't have."
selector-fix: "Make the Service's selector fit the pods' labels. Until then it has no endpoint."
target-port: "{service} hands queries to port {target} of the pods, but {corefile} listens on {served}."
target-port-fix: "Serve port {target} in the Corefile, or set that targetPort to {port}."
named-port: "{service} hands queries to the port {target}, but {workload} has no port of that name."
named-port-fix: "Set that targetPort to {port}."
