---
# `corefile` is a path on the controller; `expected` is "loops", or the address of an outside name.
- name: Start real CoreDNS on the kubelet's file
  ansible.builtin.script: coredns-pod.sh {{ lab_coredns }} keystone.lab.test
  environment:
    COREFILE: "{{ lookup('ansible.builtin.file', corefile) }}"
  register: pod
  changed_when: false
  failed_when: pod.stdout | trim != expected
