# What a Corefile and its pod show needs no node. Model-labelled.

misspelt-plugin:
  manifests:
    - {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forwrad . 198.51.100.53\n}\n"}
  steps: [{play: audit, passes: false, finds: [{code: corefile-broken, says: [line 3, Write forward]}]}]

forward-that-comes-too-late:
  manifests:
    - object: coredns
      corefile: ".:53 {\n kubernetes cluster.local\n forward . 198.51.100.53\n forward lab.example 203.0.113.53\n}\n"
  steps: [{play: audit, passes: true, finds: [{code: setting-ignored, says: [line 4, gets no query]}]}]

probe-without-its-plugin:
  manifests:
    - {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . 198.51.100.53\n}\n"}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec:
        template:
          spec:
            dnsPolicy: Default
            containers:
              - name: coredns
                image: registry.k8s.io/coredns/coredns:v1.11.3
                readinessProbe: {httpGet: {path: /ready, port: 8181}}
  steps: [{play: audit, passes: false, finds: [{code: corefile-broken, says: [readinessProbe, "ready :8181"]}]}]
