"""A cluster of which only objects are known. Nothing says who installs it, so nothing is predicted."""

from dataclasses import replace

from ...model.addresses import Network
from ...model.installer import Installer
from ...model.networks import Found, subnets
from ...model.variables import Variables


class Unknown(Installer):
    title = "an unknown installer"

    def network(self, variables: Variables, found: Found) -> Network:
        """The usual address stands for cluster DNS, but no upstream is held against a guessed subnet or family."""
        usual = super().network(variables, found)
        services = subnets(variables, "kube_service_addresses") or found.service_subnets
        families = usual.families if services or usual.pod_subnets else (4, 6)
        return replace(usual, service_subnets=services, families=families)
