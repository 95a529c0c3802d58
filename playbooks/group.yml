---
# Kubespray builds these groups in its own first play. Until then, their variables are not loaded.
- name: Load the variables of Kubespray's groups
  hosts: "{{ query('noloop.dns.state', 'hosts', 'ungrouped') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Join k8s_cluster, and the groups that have old names
      ansible.builtin.group_by:
        key: "{{ item }}"
      loop: "{{ ['k8s_cluster'] + group_names | select('in', renamed) | map('extract', renamed) | list }}"
      vars:
        renamed: {kube-master: kube_control_plane, kube-node: kube_node, calico-rr: calico_rr}
      changed_when: false

# Kubespray has this route as a role default, which no playbook before it can see.
- name: Reach the nodes through the bastion
  hosts: "{{ query('noloop.dns.state', 'hosts', 'behind_bastion') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Set the route for each node that has none, also outside --limit
      ansible.builtin.set_fact:
        ansible_ssh_common_args: "-o {{ ('ProxyCommand=' ~ command | flatten | map('quote') | join(' ')) | quote }}"
      delegate_to: "{{ item }}"
      delegate_facts: true
      loop: "{{ query('noloop.dns.state', 'hosts', 'behind_bastion') }}"
      run_once: true
      when:
        - hostvars[item].ansible_ssh_common_args is undefined
        - noloop_installer | default('auto') in ['auto', 'kubespray']
        - hostvars.bastion.ansible_host is defined and hostvars.bastion.ansible_user is defined
      vars:
        key: "{{ hostvars[item].ansible_ssh_private_key_file | default('') }}"
        unchecked: [-oStrictHostKeyChecking=no, -oUserKnownHostsFile=/dev/null]
        command:
          - [ssh, -W, "%h:%p", "-p{{ hostvars.bastion.ansible_port | default(22) }}"]
          - "{{ ['-i', key] if key else [] }}"
          - "{{ [] if lookup('ansible.builtin.config', 'HOST_KEY_CHECKING') else unchecked }}"
          - "{{ hostvars.bastion.ansible_user }}@{{ hostvars.bastion.ansible_host }}"
