---
bugfixes:
  - A release of the CoreDNS or node-local-dns chart is checked against the chart's probes, and CoreDNS's imports are
    found in ``extraVolumes``.
  - Releases of older chart versions get those versions' own defaults. The OpenStack chart has no tolerations before
    2.29.0.
  - Argo CD's ``valueFiles`` may be globs.
  - Translations, playbooks and an application's own chart values draw no ``not-inspected`` warning.
