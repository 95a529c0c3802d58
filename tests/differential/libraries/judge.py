"""Look each name up with each real library, and compare the addresses with those of the trace."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from plugins.plugin_utils.trace.clients.client import clients_named
from plugins.plugin_utils.trace.clients.libraries import LIBRARIES
from plugins.plugin_utils.trace.trace import trace
from tests.cases import product
from tests.differential.libraries.generator import DNS, OUTSIDE, OUTSIDE_ANSWER, OUTSIDE_COREFILE
from tests.differential.libraries.programs import program
from tests.differential.product import graph_of
from tests.lab.network import Lab
from tests.lab.tools import coredns_version, tool

_AS_A_POD = 'mount --bind "$1" /etc/resolv.conf; mount --bind "$2" /etc/nsswitch.conf; shift 2; exec "$@"'


class Bench(Lab):
    """Two networks with the servers on their loopback. One has an IPv6 address too."""

    def __init__(self):
        self.programs = {rules.name: program(rules.name) for rules in LIBRARIES}
        super().__init__()
        self.boxes = {is_dual: self.namespace("dual" if is_dual else "single") for is_dual in (False, True)}
        for box in self.boxes.values():
            self.ip(box, f"address add {DNS} dev lo", f"address add {OUTSIDE} dev lo")
        self.ip(self.boxes[True], "address add 2001:db8:1::1/64 dev eth0 nodad")
        self.ip(self.boxes[False], "address flush dev eth0 scope link")
        (self.dir / "nsswitch.conf").write_text("hosts: dns\n")

    def run(self, case):
        """By pod and library, each name's addresses."""
        box, corefile = self.boxes[case.is_dual_stack], self.dir / "Corefile"
        corefile.write_text(case.corefile.replace("{\n", f"{{\nbind {DNS}\n", 1) + OUTSIDE_COREFILE)
        for number, config in enumerate(case.pods):
            options = (":".join(option.values()) for option in config["options"])
            lines = [f"nameserver {server}" for server in config["nameservers"]]
            lines += [f"search {' '.join(config['searches'])}", f"options {' '.join(options)}"]
            (self.dir / f"{number}.conf").write_text("\n".join(lines) + "\n")

        def look_up(key):
            files = (self.dir / f"{key[0]}.conf", self.dir / "nsswitch.conf")
            done = box.run(
                "unshare", "--mount", "sh", "-ec", _AS_A_POD, "sh", *files, self.programs[key[1]], *case.names
            )
            return {name: addresses for name, *addresses in map(str.split, done.stdout.splitlines())}

        keys = [(number, library) for number in range(len(case.pods)) for library in self.programs]
        with box.spawn(tool("coredns"), "-conf", corefile) as server, ThreadPoolExecutor(6) as pool:
            server.wait_for_log("CoreDNS-")
            return dict(zip(keys, pool.map(look_up, keys), strict=True))


def _objects(case):
    def thing(kind, name, namespace, **fields):
        return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}

    subnets = ("10.96.0.0/12", "fd00:96::/112")[: 1 + case.is_dual_stack]
    server = {"dnsPolicy": "Default", "containers": [{"image": f"coredns/coredns:{coredns_version()}"}]}
    return [
        thing("ClusterConfiguration", "", "", networking={"serviceSubnet": ",".join(subnets)}),
        thing("Service", "kube-dns", "kube-system", spec={"clusterIP": DNS}),
        thing("ConfigMap", "coredns", "kube-system", data={"Corefile": case.corefile}),
        thing("Deployment", "coredns", "kube-system", spec={"template": {"spec": server}}),
        *(
            thing("Pod", f"p{number}", "shop", spec={"dnsPolicy": "None", "dnsConfig": config})
            for number, config in enumerate(case.pods)
        ),
    ]


def _usable(addresses, case):
    """IPv4 where there is such an address."""
    ipv4 = [address for address in addresses if ":" not in address]
    return " ".join(sorted(ipv4 or (addresses if case.is_dual_stack else ()))) or "-"


def compare(case, found, libraries=LIBRARIES):
    """The counts, and each disagreement by pod, library and name."""
    topology, counts, disagreements = graph_of(product.gather([], {}, _objects(case))), Counter(), {}
    for number, config in enumerate(case.pods):
        (client,) = clients_named(f"shop/p{number}", topology.state, "")
        for name in case.names:
            real = {rules.name: _usable(found[number, rules.name][name], case) for rules in libraries}
            counts["names on which the libraries differ"] += len(set(real.values())) > 1
            for rules in libraries:
                paths = trace(topology, replace(client, library=rules), name)
                ends = {OUTSIDE_ANSWER if path.end == "upstream" else _usable(path.addresses, case) for path in paths}
                counts["lookups"] += 1
                counts["with more than one predicted result"] += len(ends) > 1
                if real[rules.name] not in ends:
                    own = {key: way for key, way in case.treatments.items() if key.startswith(name.rstrip("."))}
                    options = [":".join(option.values()) for option in config["options"][2:]]
                    disagreements[number, rules.name, name] = (
                        f"{rules.name} finds {real[rules.name]} for {name}, not {sorted(ends)}; dual stack: "
                        f"{case.is_dual_stack}; {config['nameservers']} {config['searches'][:3]} {options}; {own}"
                    )
    return counts, disagreements


def judge(bench, case):
    """A busy machine can miss the timeout of one second, so a disagreement must show twice."""
    counts, first = compare(case, bench.run(case))
    again = compare(case, bench.run(case))[1] if first else {}
    counts["disagreements that a second run did not repeat"] += len(first.keys() - again.keys())
    return counts, [text for key, text in first.items() if key in again]
