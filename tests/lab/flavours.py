"""The ways in which a host's DNS is managed. Each only configures: the real daemons then write the resolver files."""

from dataclasses import dataclass, field

from tests.lab.network import DOMAIN, HUB_ADDRESS, SUBNET

ADDRESS = "@ADDRESS@"  # in a file's text, stands for the host's own
_CIDR = f"{ADDRESS}/{SUBNET.prefixlen}"


@dataclass(frozen=True)
class Setup:
    files: dict[str, str] = field(default_factory=dict)
    commands: tuple[str, ...] = ()

    def __add__(self, other: "Setup") -> "Setup":
        return Setup(self.files | other.files, self.commands + other.commands)


def _package(name: str) -> Setup:
    return Setup(commands=(f"DEBIAN_FRONTEND=noninteractive dpkg -i /opt/debs/{name}_*.deb",))


def _network_manager(mode: str) -> Setup:
    settings = f"[main]\ndns={mode}\n[keyfile]\nunmanaged-devices=*,except:interface-name:eth0\n"
    profile = "/etc/NetworkManager/system-connections/eth0.nmconnection"
    connection = (
        "[connection]\nid=eth0\ntype=ethernet\ninterface-name=eth0\n"
        f"[ipv4]\nmethod=manual\naddress1={_CIDR}\ndns={HUB_ADDRESS};\ndns-search={DOMAIN};\n"
        "[ipv6]\nmethod=disabled\n"
    )
    return Setup(
        {"/etc/NetworkManager/conf.d/lab.conf": settings, profile: connection},
        (f"chmod 600 {profile}", "systemctl enable NetworkManager"),
    )


_NETWORKD = Setup(
    {
        "/etc/systemd/network/eth0.network": f"[Match]\nName=eth0\n[Network]\nAddress={_CIDR}\n"
        f"DNS={HUB_ADDRESS}\nDomains={DOMAIN}\nLinkLocalAddressing=no\nIPv6AcceptRA=no\n"
    },
    ("systemctl enable systemd-networkd",),
)
_IFUPDOWN = Setup(
    {
        "/etc/network/interfaces.d/eth0": f"auto eth0\niface eth0 inet static\n  address {_CIDR}\n"
        f"  dns-nameservers {HUB_ADDRESS}\n  dns-search {DOMAIN}\n"
    },
    ("systemctl enable networking",),
)
_RESOLVED = _package("systemd-resolved") + Setup(
    {"/etc/systemd/resolved.conf.d/lab.conf": "[Resolve]\nFallbackDNS=\nLLMNR=no\nMulticastDNS=no\n"}
)
# The lab's root zone is unsigned and on the hub, and unbound would answer for .test itself.
_UNBOUND = Setup(
    {
        "/etc/unbound/lab.hints": f". 3600 NS ns.{DOMAIN}.\nns.{DOMAIN}. 3600 A {HUB_ADDRESS}\n",
        "/etc/unbound/unbound.conf.d/lab.conf": "server:\n  root-hints: /etc/unbound/lab.hints\n"
        '  local-zone: "test." nodefault\n',
    },
    ("rm /etc/unbound/unbound.conf.d/root-auto-trust-anchor-file.conf", "systemctl enable unbound unbound-resolvconf"),
)

FLAVOURS = {
    "resolved": _NETWORKD + _RESOLVED,
    "nm": _network_manager("default"),
    "nm-dnsmasq": _network_manager("dnsmasq"),
    "nm-resolved": _network_manager("systemd-resolved") + _RESOLVED,
    "plain": _IFUPDOWN + Setup({"/etc/resolv.conf": f"search {DOMAIN}\nnameserver {HUB_ADDRESS}\n"}),
    "resolvconf-unbound": _IFUPDOWN + _package("resolvconf") + _UNBOUND,
    "openresolv-unbound": _IFUPDOWN + _package("openresolv") + _UNBOUND,
}
