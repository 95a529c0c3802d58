"""Each Molecule scenario on a host of every flavour, where systemd and the real daemons write the files."""

import pytest

from tests.lab import nodes
from tests.lab.flavours import FLAVOURS
from tests.lab.network import Lab
from tests.lab.process import wait_for
from tests.scenarios.fleet import GIVEN_FILE, RECORDS, SCENARIOS, install_kubelet, run_molecule

WITHOUT_STUB = ("nm", "plain")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(scenario):
    with Lab() as lab:
        lab.upstream(RECORDS)
        hosts = [nodes.boot(lab, flavour, flavour) for flavour in FLAVOURS]
        for host in hosts:
            install_kubelet(host)
            host.sh("systemctl daemon-reload; systemctl enable --now kubelet")
            wait_for(lambda host=host: host.exists(GIVEN_FILE), f"the kubelet of {host.name}")
        run_molecule(lab, scenario, {host: host.flavour not in WITHOUT_STUB for host in hosts})
