---
minor_changes:
  - report.json has ``remaining`` and ``remaining_findings``, the errors that still hold after ``noloop.dns.cluster``.
    The run ends with them, and with the command that cures them.
bugfixes:
  - The summary no longer says that the plan cures every error where a part is Kubespray's to install or yours to
    commit.
  - A loop that holds now is mended in the kubelets' files where the Corefile can't be changed at once. Kubespray's next
    run keeps those files.
  - Under Kubespray, a forward that you pinned by hand is a warning, and its servers go into ``upstream_dns_servers``.
  - A second run under Kubespray plans what the first did.
  - Pods keep their search domains when a kubelet gets another file.
  - A server block that names one key twice is reported, since CoreDNS can't start on it.
