"""Runs in network-config-analyzer's own environment: a cluster on each line of the input, its answers on the output."""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import yaml
from nca.CoreDS.ConnectivityProperties import ConnectivityProperties
from nca.CoreDS.Peer import BasePeerSet, IpBlock, PeerSet
from nca.CoreDS.PortSet import PortSet
from nca.CoreDS.ProtocolSet import ProtocolSet
from nca.NetworkConfig.ResourcesHandler import ResourcesHandler


def answers(objects, connections, path):
    path.write_text(yaml.dump_all(objects, Dumper=yaml.CSafeDumper))
    BasePeerSet.reset()
    config = ResourcesHandler().get_network_config(None, None, None, [str(path)])
    allowed = config.allowed_connections().all_allowed_conns
    pods = {
        pod.workload_name.partition("(")[0]: pod
        for pod in config.peer_container.peer_set
        if hasattr(pod, "workload_name")
    }
    for source, target, protocol, port in connections:
        ports = PortSet()
        ports.add_port(port)
        wanted = {
            "src_peers": PeerSet({pods[source]}),
            "dst_peers": PeerSet({pods.get(target) or IpBlock(f"{target}/32")}),
            "protocols": ProtocolSet.get_protocol_set_with_single_protocol(protocol),
            "dst_ports": ports,
        }
        yield bool(ConnectivityProperties.make_conn_props_from_dict(wanted) & allowed)


with tempfile.TemporaryDirectory() as folder:
    for line in sys.stdin:
        with contextlib.redirect_stdout(sys.stderr):
            found = list(answers(*json.loads(line), Path(folder, "cluster.yaml")))
        print(json.dumps(found))
