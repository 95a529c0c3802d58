---
minor_changes:
  - The time to add or repair zones in a Corefile grows with their number, no longer with its square.
