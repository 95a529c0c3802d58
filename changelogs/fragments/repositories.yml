minor_changes:
  - Helm releases of Flux, Argo CD, Cluster API, k3s and Azimuth are judged by their values, and the cure in
    ``changes/`` is for the release.
  - A repository's chart sources, Kustomize patches, CI files and encrypted Secrets are listed as ``not-read``, and
    don't stop an audit. ``noloop_manifests_exclude`` leaves files out.
  - A warning says when ``noloop_manifests`` seems to hold several clusters.
  - A large export is read with much less memory.
bugfixes:
  - An export that was cut short before its name, and a DNS server's ConfigMap with no ``Corefile``, no longer pass as
    safe.
