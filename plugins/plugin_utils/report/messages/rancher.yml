---
# RKE2's values for CoreDNS that come from a Secret.
secret-wins: "The Corefile must change, but {place}, which has servers, overrides the HelmChartConfig's own values."
secret-may-win: >-
  The Corefile must change, but {place}, which was not read, may override the HelmChartConfig's own values.
secret-wins-fix: "Give that Secret the servers of the planned Corefile, or move them to the HelmChartConfig."
secret-unread: "RKE2 takes CoreDNS's values from {place}, which was not read."
secret-unread-fix: "Add that Secret, or CoreDNS's ConfigMap, to noloop_manifests."
