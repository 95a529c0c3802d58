---
# Settings of every scenario. The hosts come from tests/scenarios/, which starts a lab and runs Molecule inside it.
prerun: false
driver:
  options:
    managed: false
ansible:
  cfg:
    defaults:
      forks: 20
      timeout: 60
    inventory:
      host_pattern_mismatch: error
    ssh_connection:
      pipelining: true
  executor:
    args:
      ansible_playbook:
        - --inventory=${NOLOOP_LAB_INVENTORY}
