---
minor_changes:
  - Reports - ``coverage`` says what was judged, assumed and not read, and ``reroutes`` shows the names whose path a plan changes.
  - Reports - every run also writes ``report.md``, ``report.junit.xml``, ``report.sarif`` and ``report.prom``.
  - Reports - a finding names its manifest's file and line, and has the failed query's ``path``.
  - Reports - findings with one cause are one finding, which lists the ids of the others in ``same_as``.
  - A run ends with the verdict, what changed, what remains and the next command.
bugfixes:
  - The verdict is ``incomplete``, not ``clean``, if the Corefile of an installed cluster was only assumed.
  - The command for an object that may not exist yet falls back to ``kubectl create``.
  - report.html no longer breaks words in tables, and carries the manual's entry for each finding.
