bugfixes:
  - A running kubelet with no ``clusterDNS`` or ``clusterDomain`` is an error, as is a DNS Service whose selector,
    protocol or ``targetPort`` misses CoreDNS.
  - A ``cluster-domain`` in the ``kubelet-arg`` of k3s and RKE2 is read.
minor_changes:
  - An image that comes from a registry with a Service's name gets a ``needs-cluster-dns`` warning.
