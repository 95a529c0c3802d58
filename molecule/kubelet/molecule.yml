---
ansible:
  playbooks:
    prepare: ../shared/loops.yml
    verify: ../shared/resolves.yml
scenario:
  test_sequence: [prepare, converge, idempotence, verify]
