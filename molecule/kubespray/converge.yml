---
- name: The role alone, then a task that uses its variables as Kubespray does
  hosts: kube_control_plane:kube_node
  gather_facts: false
  vars:
    noloop_installer: kubespray
  roles:
    - noloop.dns.kubespray
  tasks:
    - name: Render a Corefile
      ansible.builtin.copy:
        content: |
          .:53 {
              forward . {{ upstream_dns_servers | default(['/etc/resolv.conf']) | join(' ') }}
              loop
          }
        dest: "{{ noloop_output_dir }}/Corefile.rendered"
        mode: "0644"
      delegate_to: localhost
      run_once: true
