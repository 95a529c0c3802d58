---
bugfixes:
  - Only regular files are written on a node. A link to ``/dev/null``, a FIFO, a socket or a folder stops the run before
    its first write.
  - An empty journal, a missing one beside backups, or a damaged backup stops a repair or a rollback. A rollback took
    the first two for no journal, and deleted the backups.
  - A rollback keeps our resolv.conf while the kubelet's set-up names it, wherever that configuration is.
  - Runs on one ``noloop_root`` wait for each other, instead of losing the journal.
  - A killed run no longer leads to a stray draft, a folder with the wrong mode, or a static pod without its kubeadm patch.
