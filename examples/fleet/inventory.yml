---
# A kubeadm cluster with five faults. Each host is a folder, so nothing on this machine is read or changed.
all:
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    noloop_root: "{{ inventory_dir }}/hosts/{{ inventory_hostname }}"
    noloop_manifests: ["{{ inventory_dir }}/manifests"]  # OCCM waits for the CoreDNS that waits for it
    apiserver_loadbalancer_domain_name: api.k8s.example  # the cluster domain k8s.example hides it
    noloop_unshadow: true
  children:
    kube_control_plane:
      hosts:
        cp1:  # its API server asks cluster DNS for etcd
    kube_node:
      hosts:
        w1:  # it runs NetworkManager, and inherited the path of systemd-resolved's file
        w2:  # its kubelet hands systemd-resolved's stub to CoreDNS
