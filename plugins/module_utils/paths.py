"""Paths on a node that more than one part of the collection knows."""

ETC_RESOLV_CONF = "/etc/resolv.conf"
DNSMASQ_LEASES = "/run/dnsmasq/resolv.conf"  # from resolvconf
RESOLVED_UPLINK = "/run/systemd/resolve/resolv.conf"
RESOLVED_STUB_FILE = "/run/systemd/resolve/stub-resolv.conf"

OWN_RESOLV_CONF = "/etc/kubernetes/noloop-resolv.conf"
OWN_RANCHER_DROP_IN = "/etc/rancher/{product}/config.yaml.d/zz-noloop.yaml"
KUBEADM_PATCHES = "/etc/kubernetes/patches"
STATE_DIR = "/var/lib/noloop-dns"
JOURNAL = f"{STATE_DIR}/journal.json"
UNFINISHED_MARK = f"{STATE_DIR}/unfinished"

OWN_KUBELET_DROP_IN = "/etc/systemd/system/kubelet.service.d/zz-noloop.conf"
DEBIAN_KUBELET_ENV = "/etc/default/kubelet"
RPM_KUBELET_ENV = "/etc/sysconfig/kubelet"
KUBEADM_FLAGS_ENV = "/var/lib/kubelet/kubeadm-flags.env"
KUBESPRAY_KUBELET_ENV = "/etc/kubernetes/kubelet.env"
ADMIN_KUBECONFIGS = {
    "rke2": "/etc/rancher/rke2/rke2.yaml",
    "k3s": "/etc/rancher/k3s/k3s.yaml",
    "kubeadm": "/etc/kubernetes/admin.conf",
}
