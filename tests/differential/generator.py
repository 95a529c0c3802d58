"""Random clusters. The generator never says which of them loop: only the wire does.

About half get no risky choice. Those still hold shapes that only look like loops, such as a resolver that sends
the cluster domain back, a second port on loopback, or a bad server beyond the three that a pod gets.
"""

import random

from tests.differential import cluster as c

_LAYOUTS = {  # a chain of (program, where it listens, port); each asks the next
    (): 4,
    (("resolved", "stub", 53),): 3,
    (("dnsmasq", "loopback", 53),): 2,
    (("unbound", "loopback", 53),): 1,
    (("dnsmasq", "routable", 53),): 4,
    (("dnsmasq", "*", 53),): 1,
    (("unbound", "routable", 53),): 3,
    (("dnsmasq", "routable", 5300),): 1,
    (("dnsmasq", "routable", 53), ("unbound", "loopback", 5335)): 2,
    (("unbound", "routable", 53), ("dnsmasq", "loopback", 5300)): 2,
    (("resolved", "stub", 53), ("dnsmasq", "routable", 53)): 1,
    (("resolved", "stub", 53), ("dnsmasq", "loopback", 53), ("unbound", "loopback", 5335)): 1,
}
_POD_LOOPBACKS = ("127.0.0.1", "127.0.1.1", "::1", "0.0.0.0", "::ffff:127.0.0.1")
_OPTIONS = {"dnsmasq": ("strict-order", "reads-resolv-conf", "bogus-priv"), "unbound": ("reverse-zones",)}


def generate(seed, number, domains=(c.DOMAIN, c.DOMAIN, "k8s.corp.example")):
    return _Generator(random.Random(f"{seed}/{number}"), domains).cluster()


class _Generator:
    def __init__(self, chance, domains):
        self.chance = chance
        self.risk = chance.choice([0, 0, 0, 0.05, 0.1, 0.15, 0.3])
        self.family = chance.choice(["ipv4", "ipv4", "dual", "ipv6"])
        self.versions = c.VERSIONS[self.family]
        self.domain = chance.choice(domains)
        self.cached = self.family != "ipv6" and self.sometimes(0.25)
        self.chains = [self.chain(index) for index in range(chance.choice([1, 1, 2, 2, c.MAX_NODES]))]

    def sometimes(self, probability):
        return self.chance.random() < probability

    def risky(self):
        return self.sometimes(self.risk)

    def cluster(self):
        cluster = {"family": self.family, "domain": self.domain}
        cluster["nodes"] = [self.node(index) for index in range(len(self.chains))]
        cluster["coredns"] = self.coredns()
        if self.cached:
            cluster["node_cache"] = self.node_cache()
        return cluster

    def chain(self, index):
        (layout,) = self.chance.choices(list(_LAYOUTS), list(_LAYOUTS.values()))
        routable = ["127.0.0.1", *(c.node_address(index, version) for version in self.versions)]
        listen = {
            "stub": [c.RESOLVED_STUB],
            "loopback": [self.chance.choice(["127.0.0.1", "127.0.0.1", "::1"])],
            "routable": routable,
            "*": routable if self.cached else ["*"],  # the node cache needs port 53 of its own address
        }
        return [{"program": program, "listen": listen[where], "port": port} for program, where, port in layout]

    def outside(self, ports):
        version = self.chance.choice((4, 6) if self.sometimes(self.risk / 3) else self.versions)
        return self.chance.choice(c.OUTSIDE[version]) + ("#5353" if ports and self.sometimes(0.15) else "")

    def node_resolvers(self, indexes, ports):
        """The resolvers of those nodes that a pod can reach."""
        return [
            server
            for index in indexes
            for resolver in self.chains[index]
            for server in c.listeners(index, resolver)
            if c.split_server(server)[0] in [c.node_address(index, version) for version in self.versions]
            and (ports or "#" not in server)
        ]

    def cluster_address(self):
        return self.chance.choice([c.CLUSTER_DNS[v] for v in self.versions] + [c.NODE_CACHE] * self.cached)

    def servers(self, resolvers, bad, ports=True):
        """One to three servers from outside and from `resolvers`, and at some risk one of `bad` among them."""
        servers = [
            self.chance.choice(resolvers) if resolvers and self.sometimes(0.5) else self.outside(ports)
            for _ in range(self.chance.choice([1, 1, 2, 2, 3]))
        ]
        if self.risky():
            servers = servers[: self.chance.randint(0, 2)]
            servers.insert(self.chance.randint(0, len(servers)), self.chance.choice(bad))
        return list(dict.fromkeys(servers))

    def node(self, index):
        chain = self.chains[index]
        for position, resolver in enumerate(chain):
            self.configure(index, resolver, chain[position + 1 :])
        if chain and chain[0]["port"] == 53:
            resolv_conf = [self.chance.choice(c.listeners(index, chain[0]))]
            resolv_conf += [self.outside(ports=False)] * self.sometimes(0.2)
        else:
            resolv_conf = self.servers(self.node_resolvers(range(index), False), [self.cluster_address()], False)
        node = {"resolv_conf": resolv_conf, "resolvers": chain}
        behind_stub = chain[0]["forwards"]["."] if chain and chain[0]["program"] == "resolved" else None
        if behind_stub and not any(map(c.is_local, behind_stub)) and not self.risky():
            node["kubelet_file"] = "resolved"
        elif self.sometimes(0.2) or (c.is_local(resolv_conf[0]) and not self.risky()):
            node["kubelet_file"] = self.kubelet_file()
        if self.sometimes(0.2):
            node["by_flag"] = True
        return node

    def kubelet_file(self):
        bad = [self.cluster_address(), self.chance.choice(_POD_LOOPBACKS)]
        servers = self.servers(self.node_resolvers(range(len(self.chains)), False), bad, ports=False)
        return [*servers, self.cluster_address()] if len(servers) == 3 and self.sometimes(0.5) else servers

    def configure(self, index, resolver, rest_of_chain):
        ports = resolver["program"] != "resolved"
        others = self.node_resolvers(set(range(len(self.chains))) - {index}, ports)
        bad = [self.cluster_address(), self.cluster_address(), *others[:1]]
        if rest_of_chain:
            upstreams = [self.chance.choice(c.listeners(index, rest_of_chain[0]))]
        else:
            upstreams = self.servers(self.node_resolvers(range(index), ports), bad, ports)
        resolver["forwards"] = forwards = {".": upstreams}
        if not ports:
            return
        if self.sometimes(0.5):
            forwards[self.domain] = [self.cluster_address()]
        if self.sometimes(0.08 + self.risk / 2):
            forwards[self.chance.choice(c.REVERSE_ZONES)] = [self.cluster_address()]
        for zone in self.chance.sample(c.ZONES, self.chance.choice([0, 0, 1, 2])):
            if self.sometimes(0.2):
                resolver.setdefault("local", []).append(zone)
            else:
                forwards[zone] = [self.cluster_address()] if self.sometimes(0.06) else self.servers([], bad)
        resolver["options"] = [option for option in _OPTIONS[resolver["program"]] if self.sometimes(0.25)]
        if "reads-resolv-conf" in resolver["options"] and resolver is not self.chains[index][0] and not self.risky():
            resolver["options"].remove("reads-resolv-conf")  # the file names the resolver in front of it

    def forward(self, file_share):
        resolvers = self.node_resolvers(range(len(self.chains)), ports=True)
        bad = [self.cluster_address(), self.chance.choice(_POD_LOOPBACKS)]
        to = [c.POD_FILE] if self.sometimes(file_share) else self.servers(resolvers, bad)
        return {"to": to, "options": [option for option in ("sequential", "snippet") if self.sometimes(0.2)]}

    def coredns(self):
        root = {"zones": ["."], "kubernetes": True, **self.forward(0.65)}
        if self.sometimes(0.85):
            root["fallthrough"] = [] if self.sometimes(0.04 + self.risk / 2) else ["in-addr.arpa", "ip6.arpa"]
        if self.sometimes(0.15):
            root["except"] = [self.chance.choice([*c.ZONES, "in-addr.arpa"])]
        blocks = [root]
        zones = self.chance.sample(c.ZONES, self.chance.choice([0, 0, 1, 1, 2]))
        for group in [zones] if zones and self.sometimes(0.3) else [[zone] for zone in zones]:
            blocks.append({"zones": group, **self.forward(0.15)})
            if group == ["corp.example"] and self.sometimes(0.3):
                blocks[-1]["from"] = "eu.corp.example"
        if self.sometimes(0.1):
            blocks.append({"zones": ["."], "port": 5301, "to": root["to"]})
            root["to"] = ["127.0.0.1#5301"]
        return blocks

    def node_cache(self):
        to_cluster = {"to": [c.CLUSTER_DNS[4]], "options": ["force_tcp"]}
        root = to_cluster if self.sometimes(0.3) else self.forward(0.7)
        if any(server != c.POD_FILE and c.is_local(c.split_server(server)[0]) for server in root["to"]):
            root = {"to": [c.POD_FILE]}
        zones = [self.domain, *["in-addr.arpa"] * self.sometimes(0.7)]
        return [{"zones": ["."], **root}, *({"zones": [zone], **to_cluster} for zone in zones)]
