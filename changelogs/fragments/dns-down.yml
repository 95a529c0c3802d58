---
minor_changes:
  - The error ``dns-down`` says that no pod of a DNS server is ready, why, and which other finding explains it.
    It never holds up the repair of other errors, or Kubespray's run.
bugfixes:
  - An external zone under ``svc.DOMAIN`` that would take known Services away is refused.
