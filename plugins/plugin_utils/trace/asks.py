"""The earlier name of Topology."""

from .topology import Topology

AskGraph = Topology
