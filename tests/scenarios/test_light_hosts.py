"""Each Molecule scenario on light hosts: one with dnsmasq, one with unbound, and a healthy one."""

import pytest

from tests.lab.ansible import REPOSITORY
from tests.lab.network import HUB_ADDRESS, Lab
from tests.lab.process import wait_for
from tests.scenarios.fleet import GIVEN_FILE, RECORDS, SCENARIOS, install_kubelet, run_molecule

STUB = "search lab.test\nnameserver 127.0.0.1\n"
UNBOUND = f"""\
server:
  local-zone: "test." nodefault
forward-zone:
  name: "."
  forward-addr: {HUB_ADDRESS}
"""


def test_every_role_has_a_scenario():
    roles = {path.name for path in REPOSITORY.glob("roles/*")} - {"apply"}  # which the others are made of
    assert set(SCENARIOS) == roles | {"cluster"}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(scenario):
    with Lab() as lab:
        lab.upstream(RECORDS)
        hosts = dnsmasq, unbound, plain = lab.hosts(["dnsmasq", "unbound", "plain"])
        dnsmasq.seed({"/etc/resolv.conf": STUB, "/etc/dnsmasq.conf": f"no-resolv\nserver={HUB_ADDRESS}\n"})
        dnsmasq.spawn("dnsmasq", "--keep-in-foreground", "--listen-address=127.0.0.1", "--bind-interfaces")
        unbound.seed({"/etc/resolv.conf": STUB, "/etc/unbound/unbound.conf": UNBOUND})
        unbound.spawn("unbound", "-d")
        for host in hosts:
            install_kubelet(host)
            host.write("/usr/bin/systemctl", (REPOSITORY / "tests/scenarios/systemctl.sh").read_text(), mode=0o755)
            host.run("systemctl", "restart", "kubelet")
            wait_for(lambda host=host: host.exists(GIVEN_FILE) and host.sh("getent hosts keystone.lab.test"), host.name)
        run_molecule(lab, scenario, {dnsmasq: True, unbound: True, plain: False})
