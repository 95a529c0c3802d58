---
release_summary: >-
  Adds the ``noloop`` command, real queries on running clusters, network policies, rendered repositories, and changes to
  a running cluster's DNS. An audit that passed may now fail, so follow the steps under "Breaking Changes" and run an
  audit before the next repair.
major_changes:
  - >-
    The command ``noloop`` runs ``audit``, ``explain`` and ``diff`` without Ansible. Install it with ``pipx``, or use its
    pre-commit hook.
  - >-
    ``noloop diff`` and the playbook ``noloop.dns.diff`` list the names whose route a change alters, and the findings that
    it brings or removes.
  - >-
    On a running cluster, the audit sends real queries to each hop, and reports the first that fails as ``probe-failed``.
    Without ssh, ``noloop_probe_pods`` does that from short-lived pods.
  - >-
    NetworkPolicy and Cilium's policies are evaluated. One that blocks DNS is ``dns-blocked``, and the policy that lifts
    the block is written to ``changes/``.
  - >-
    A repository is checked as Kustomize, Helm, Flux and Argo CD deploy it, one cluster at a time. Talos's machine
    configurations are checked too.
  - >-
    Upstreams, zones and ``dns_etchosts`` are added, changed and removed to match the variables. Each difference is the
    warning ``config-drift``. New resolvers are tested before pods move to them.
minor_changes:
  - >-
    ``noloop_undo=last`` rolls back only the latest run. A rollback keeps later edits to other parts of a file.
  - >-
    The new finding ``port-conflict`` names a program that holds a DNS server's port, and ``lost-at-next-run`` an edit
    that the installer's next run would drop.
  - >-
    The audit also checks CoreDNS's rights, the cluster names in workloads' settings, the records of headless Services,
    and names that fail only under musl, glibc or Go.
  - >-
    ``noloop_expect`` takes ``via`` and ``address``, and ``noloop_accept`` takes ``until``. ``explain`` takes a record
    type, and a pod or a namespace as the client.
  - A run ends with its verdict and the cause. Findings point at the line to edit, and reports name the cluster.
  - A repair takes less CPU time for each host. Its steps write no "Invoked with" line to a node's log.
  - A kubeconfig's ``proxy-url`` may be ``https`` or ``socks5``.
breaking_changes:
  - >-
    Apply ``deploy/audit-role.yaml`` again, or a live audit is ``incomplete``. It now lists Namespaces, Jobs, CronJobs,
    EndpointSlices, cluster roles and policies.
  - >-
    Grant a repair's kubeconfig ``create`` on ``pods/eviction`` in the DNS servers' namespaces, since a repair now obeys
    disruption budgets. Set ``noloop_patch_owned`` if it should still patch a DNS Service that Helm or another tool owns.
  - >-
    Every finding's ``id`` changes. Run an audit, and replace the ids in ``noloop_accept`` and ``noloop_repair``. Entries
    that name a code, a subject or hosts need no change. Code scanning reopens each alert once, under its new id.
  - >-
    Every ``plan.id`` changes. Finish an interrupted approved run before you upgrade, and review any other plan again.
  - >-
    Journals are written in format 2, which earlier releases can't roll back, so upgrade every machine that runs repairs.
    Runs of earlier releases can be undone only together.
  - >-
    Audits send DNS queries from running pods by default, and can fail on them. To send none, set ``noloop_probe`` to
    ``false``.
  - >-
    Declared DNS now reaches healthy clusters too, which can recreate CoreDNS's pods and, on k3s, restart each node's
    service. Accept ``config-drift`` to keep things as they are.
  - >-
    To remove all zones on k3s, set ``coredns_external_zones`` to ``[]``. To put a node's own servers back into
    ``noloop-resolv.conf``, set ``upstream_dns_servers`` to ``[]``. Unsetting them no longer does that.
  - >-
    A network policy that blocks DNS fails the audit. A policy, mesh or VPN daemon that is not evaluated makes it
    ``incomplete``. Add those that you have checked to ``noloop_accept``.
  - >-
    Install ``helm``, and ``kustomize`` or ``kubectl``, wherever a repository with charts or overlays is audited. The audit
    fails if it can't apply a change to a DNS object.
  - >-
    For a repository with several clusters, planned files go to ``clusters/NAME/`` in the output folder. Set
    ``noloop_cluster`` to get one cluster's files in their old place.
  - >-
    Every ``noloop_`` setting but ``noloop_root`` and ``noloop_drop_search`` holds for the whole run, and two nodes with
    different values are refused. Set each in one place. To accept a finding on one host only, give the entry ``hosts``.
  - >-
    Under Kubespray, a string in place of a list or mapping is refused, also in ``kubelet_custom_flags``. Give a list, or
    JSON on the command line.
  - >-
    An empty ``noloop_kube_context`` is an error, and so is an empty ``subject``, ``id`` or ``code`` in ``noloop_accept`` or
    ``noloop_repair``. Leave them out.
  - >-
    A name of one label, or under ``.localhost``, ``.invalid``, ``.svc`` or ``.local``, no longer counts as resolved by an
    outside server. Write such a name in full in ``noloop_expect``.
  - >-
    Move an output folder that lacks ``.noloop-outputs`` aside once, or the run stops at its first file. If you commit the
    folder, commit that file too.
  - >-
    Manifests may hold 256 MiB in all, so leave large files out with ``noloop_manifests_exclude``. An invalid byte is read
    as U+FFFD, so save Latin-1 files as UTF-8.
  - >-
    The pull-request example needs the ``noloop`` command, and exits with 1 on an error. Its second argument is the base
    branch's folder, so put settings in ``.noloop.yml``.
  - >-
    A program that read the example host from a finding's ``summary`` finds it in ``example_host``. A failure of the whole
    cluster is reported on ``localhost``, and no longer on the first node.
security_fixes:
  - >-
    Reports and the terminal show only the scheme, host and port of a URL, and never quote a rejected value that looks
    like a key or a kubeconfig.
bugfixes:
  - >-
    The audit, the plan and ``explain`` no longer disagree. A deadlock through a node's resolver, or a resolver that could
    not be read, was called ``clean``.
  - Advice that would cause a new error is no longer printed.
  - A template, an encrypted Corefile or an unrelated broken file no longer stops a repository's audit or gives a false error.
  - Fixes for Helm releases set only values that the chart's version has, and keep the rest of the node cache's Corefile.
  - Serving DNS pods stay while a new one could start on a node that was not checked.
  - A repair fails if it could read only a part of the cluster.
  - A reviewed plan is refused if it was edited, or was made for another cluster.
  - Settings are no longer lost under ``--limit``, or when they are given to a later role.
  - Under Kubespray, the plan no longer overrides a later playbook's variable, and an unmanaged NetworkManager gives no false loop.
  - A kubeadm patch is applied after your own patches for the same pod.
  - Accepted findings are left out of ``report.sarif``, so that their alerts close.
