"""Hosts for the Molecule scenarios: real resolver daemons, and a stand-in for the kubelet."""

from collections.abc import Mapping

from tests.lab import kubelet
from tests.lab.ansible import REPOSITORY, VENV, Ansible
from tests.lab.hosts import Host
from tests.lab.network import Lab
from tests.lab.tools import KUBERNETES_VERSION, tool

SCENARIOS = sorted(path.parent.name for path in REPOSITORY.glob("molecule/*/molecule.yml"))
KEYSTONE_ADDRESS = "198.18.0.50"
RECORDS = [f"keystone.lab.test. A {KEYSTONE_ADDRESS}"]
GIVEN_FILE = "/run/double/resolv_conf"  # names the file that the stand-in was given when it last started

_KUBELET = f"""\
#!/bin/sh
[ "$1" != --version ] || exec echo Kubernetes v{KUBERNETES_VERSION}
file=$(sed -n 's/^resolvConf: *"*\\([^"]*\\)"*$/\\1/p' {kubelet.CONFIG})
for flag; do
    case $flag in --resolv-conf=*) file=${{flag#*=}} ;; esac
done
mkdir -p /run/double
echo "$file" >{GIVEN_FILE}
sleep infinity
"""
_CONFIG = """\
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
clusterDNS:
- 10.96.0.10
clusterDomain: cluster.local
resolvConf: /etc/resolv.conf
"""


def install_kubelet(host: Host) -> None:
    """As kubeadm leaves it where the kubelet is given the host's own file."""
    host.seed({**kubelet.PACKAGE_FILES, kubelet.CONFIG: _CONFIG, kubelet.FLAGS: 'KUBELET_KUBEADM_ARGS=""\n'})
    host.write("/usr/bin/kubelet", _KUBELET, mode=0o755)


def run_molecule(lab: Lab, scenario: str, has_stub: Mapping[Host, bool]) -> None:
    """Run a scenario, and see that it leaves each host's own DNS, and all of a healthy host, as they were."""

    def protected() -> dict[str, str]:
        listing = "find -L {} -type f -exec sha256sum {{}} + 2>/dev/null | sort; readlink -f /etc/resolv.conf"
        own_dns = "/etc/resolv.conf /etc/dnsmasq* /etc/unbound /etc/NetworkManager /etc/systemd/resolved*"
        return {
            host.name: host.sh(listing.format(own_dns if stub else "/etc /var/lib/kubelet"))
            for host, stub in has_stub.items()
        }

    hosts, before = list(has_stub), protected()
    ansible = Ansible(
        lab,
        {"kube_control_plane": hosts[:1], "kube_node": hosts[1:]},
        {"lab_coredns": str(tool("coredns")), "lab_keystone": KEYSTONE_ADDRESS, "noloop_settle_seconds": 0},
        {host.name: {"lab_has_stub": stub} for host, stub in has_stub.items()},
    )
    env = {
        **ansible.env,
        "NOLOOP_LAB_INVENTORY": str(ansible.inventory),
        "MOLECULE_GLOB": "molecule/*/molecule.yml",
        "MOLECULE_EPHEMERAL_DIRECTORY": str(ansible.dir / "molecule"),
        "NO_COLOR": "1",
    }
    command = (VENV / "bin/molecule", "--base-config", "molecule/shared/base.yml", "test", "--scenario-name", scenario)
    result = lab.hub.run(*command, env=env, cwd=REPOSITORY, check=False, timeout=900)
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    assert protected() == before
