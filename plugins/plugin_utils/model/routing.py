"""A Corefile's server blocks and forwards. Nodes read them too, so the reader is in module_utils."""

from ...module_utils.formats.corefile.routing import FORWARDERS, Block, Forward, Router, zones_in

__all__ = ["FORWARDERS", "Block", "Forward", "Router", "zones_in"]
