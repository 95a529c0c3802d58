---
breaking_changes:
  - Under Kubespray, a string is ``invalid-input`` where Kubespray's templates need a list or a mapping, as with
    ``-e upstream_dns_servers=a,b``. Give a list, or JSON on the command line. That includes ``kubelet_custom_flags``,
    which older Kubespray releases also took as a string.
minor_changes:
  - The new warning ``lost-at-next-run`` names hand-written routing that Kubespray's next run would drop, such as a forward
    over TLS, and the ``hostAliases`` of a control plane pod, which a ``kubeadm upgrade`` without ``--patches`` removes.
bugfixes:
  - The plan no longer overrides a Kubespray variable that is set beside a later playbook, in it or on its import. The run
    stops, and names the variable and the file.
  - NetworkManager with ``dns=none`` or ``rc-manager=unmanaged`` no longer gives a false loop under Kubespray.
  - A kubeadm patch is named so that it is applied after the operator's own patches for the same pod.
