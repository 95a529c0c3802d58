"""Domains that are known to answer every name below them, and so capture outside names on a search list."""

import re

from ...model.messages import Message, message
from ...model.names import longest_match

_LOOPBACK = ("localhost", "localhost.localdomain")
_PUBLIC_LOOPBACK = ("localtest.me", "lvh.me", "vcap.me", "localho.st")
_SPELL_AN_ADDRESS = ("nip.io", "sslip.io", "xip.io", "traefik.me")
_ADDRESS = re.compile(r"(\d{1,3}[.-]){4}|\b[0-9a-f]{8}\.|--")
_ROUTER_DEFAULTS = ("domain.name",)
_FOR_EACH_CUSTOMER = ("duckdns.org",)


def why_wildcard(domain: str) -> Message | None:
    """None for a domain that isn't known to have a wildcard."""
    if longest_match(domain, _LOOPBACK):
        return message("wildcards.localhost")
    if zone := longest_match(domain, _PUBLIC_LOOPBACK):
        return message("wildcards.loopback", zone=zone)
    if (zone := longest_match(domain, _SPELL_AN_ADDRESS)) and _ADDRESS.search(domain):
        return message("wildcards.spelt", zone=zone)
    if domain in _ROUTER_DEFAULTS:
        return message("wildcards.router", zone=domain)
    if (zone := longest_match(domain, _FOR_EACH_CUSTOMER)) and zone != domain:
        return message("wildcards.customer", zone=zone)
    return None
