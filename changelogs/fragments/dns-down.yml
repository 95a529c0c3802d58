---
minor_changes:
  - The error ``dns-down`` says that no pod of a DNS server is ready, why, and which other finding explains it.
    It never holds up the repair of other errors, or Kubespray's run.
  - An audit goes on without the right to read Secrets. ``deploy/audit-role.yaml`` has the rights that it needs.
  - A live read also lists StatefulSets. Without that right, the verdict is ``incomplete``.
bugfixes:
  - An external zone under ``svc.DOMAIN`` that would take known Services away is refused.
