---
security_fixes:
  - >-
    Reports and the terminal show only the scheme, host and port of a URL, so a token in a chart's or a forward's URL
    stays out. A kubeconfig's text that is given in place of a path is not quoted, nor is a rejected value that looks
    like a document or a key.
bugfixes:
  - >-
    A file with ``${VAR}`` in a name, a redacted value, another tool's YAML tags or a syntax error no longer stops the
    audit of a repository. It is listed in ``coverage``, and the rest is checked, also the file's other documents. A
    broken document that bears on DNS is still refused, and any other broken one makes the verdict ``incomplete``.
  - >-
    A Corefile that SOPS has encrypted, or that has a ``${VAR}`` for Flux to fill in, is reported as not read. It gave a
    false ``corefile-broken``.
  - A chart whose URL has a query is recognised.
  - Deeply nested YAML is refused at once, and so are aliases that repeat a long text.
  - The time to read a repository grows in step with its number of Helm releases, and a run parses each manifest once.
breaking_changes:
  - >-
    The files of ``noloop_manifests`` may hold 256 MiB in all, where more could end in ``MemoryError``. To upgrade, leave
    large files out with ``noloop_manifests_exclude``.
  - >-
    A byte in a manifest that is not valid Unicode is read as U+FFFD, and no longer as Windows-1252. No finding changes,
    but a Latin-1 letter in a Corefile's comment shows as that character in the planned Corefile. To keep it, save the
    file as UTF-8.
