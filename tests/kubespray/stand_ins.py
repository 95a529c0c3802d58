"""What stands in for the parts of a node that Kubespray's DNS and kubelet tasks touch, but that decide nothing."""

import json

APPLIED = "/var/lib/stand-in-applied.yml"
DOWNLOADS = "/opt/stand-in"

# Keeps what it is asked to apply, from stdin or, up to Kubespray 2.26, from a file.
_KUBECTL = f"""\
#!/bin/sh
source=
for word; do
    case $word in -) source=- ;; --filename=*) source=${{word#*=}} ;; esac
done
[ -z "$source" ] || {{ printf '\\n---\\n'; cat "$source"; }} >>{APPLIED}
"""
_KUBELET = "#!/bin/sh\nexec sleep infinity\n"
_SYSTEMCTL = """\
#!/bin/sh
case $1 in
is-active) exit 3 ;;
is-enabled) echo enabled ;;
restart) date +%s%N >/run/stand-in-invocation ;;
show) printf 'LoadState=loaded\\nActiveState=active\\nInvocationID=0%s\\n' "$(cat /run/stand-in-invocation)" ;;
esac
"""

PROGRAMS = {"/usr/local/bin/kubectl": _KUBECTL, f"{DOWNLOADS}/kubelet": _KUBELET, f"{DOWNLOADS}/kubeadm": "#!/bin/sh\n"}
FOLDERS = ("/etc/kubernetes", "/etc/systemd/system")  # Kubespray makes them in tasks that the tags leave out
WITHOUT_SYSTEMD = {"/usr/bin/systemctl": _SYSTEMCTL, "/run/systemd/system/stand-in": ""}

# The lab's hosts are all Debian. Kubespray picks the kubelet's file by this name.
UBUNTU = {"/etc/os-release": 'NAME="Ubuntu"\nID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\nVERSION_CODENAME=noble\n'}
DHCLIENT = {"/etc/dhcp/dhclient.conf": "request domain-name-servers;\n", "/etc/dhcp/dhclient-exit-hooks.d/stand-in": ""}


def variables(api_server: str) -> str:
    """Extra vars: the programs were never downloaded, and a file server answers /healthz."""
    downloads = {name: {"dest": f"{DOWNLOADS}/{name}"} for name in ("kubelet", "kubeadm")}
    return json.dumps({"downloads": downloads, "kube_apiserver_endpoint": api_server})
