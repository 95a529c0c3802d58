---
# For ansible-builder. The collection needs no Python package beyond those of ansible-core.
version: 1
dependencies:
  system: meta/bindep.txt
