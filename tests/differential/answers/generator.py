"""Corefiles, broken ones among them, and questions to each. It uses nothing of the model."""

import random
from typing import NamedTuple

from tests.differential.answers.world import CLIENTS, SERVERS, UPSTREAMS

QUESTIONS = 40
ZONES = ("corp.example", "lab.example", "dev.lab.example", "cluster.local", "example.com", "in-addr.arpa", "example")
OUTSIDE = """
    example.com www.example.com corp.example www.corp.example wiki.corp.example db.corp.example notcorp.example
    lab.example git.lab.example a.dev.lab.example alias.lab.example ip-192-0-2-3.lab.example ip-999-0-2-3.lab.example
    a.imported.example cp1 localhost localhost.lab.example a.localhost other.test web.shop.lab.example
    db.shop.lab.example shop.lab.example set.shop.lab.example _sql._tcp.web.shop.lab.example
    a.web.shop.lab.example a.dns.lab.example
    7.2.0.192.in-addr.arpa 80.2.0.192.in-addr.arpa 4.4.96.10.in-addr.arpa 6.0.244.10.in-addr.arpa 96.10.in-addr.arpa
    5.113.0.203.in-addr.arpa 1.0.0.127.in-addr.arpa in-addr.arpa svc.in-addr.arpa
""".split()  # noqa: SIM905
INSIDE = """
    kubernetes.default.svc db.shop.svc web.shop.svc set.shop.svc idle.shop.svc out.shop.svc near.shop.svc lost.shop.svc
    number.shop.svc gone.shop.svc db.nowhere.svc set-0.set.shop.svc set-9.set.shop.svc 10-244-0-7.set.shop.svc
    10-244-0-4.db.shop.svc a.out.shop.svc _sql._tcp.db.shop.svc _sql._udp.db.shop.svc _sql._tcp.set.shop.svc
    a.b.c.db.shop.svc example.com.default.svc shop.svc empty.svc nowhere.svc svc pod shop.pod 10-244-0-4.shop.pod
    fd00--4.shop.pod word.shop.pod 10-244-0-4.nowhere.pod wiki db.shop dns-version
""".split()  # noqa: SIM905
TYPES = ("A",) * 12 + ("AAAA",) * 4 + ("SRV", "TXT", "PTR", "MX", "CNAME", "SOA", "NS", "ANY")
NETS = ("198.18.0.0/25", "198.18.0.128/25", "198.18.0.100/32", "198.18.0.0/16", "10.0.0.0/8", "fd00::/8")
# No rule and no template leads from an alias's target back to the alias: that would crash CoreDNS.
REWRITES = (
    "name wiki.corp.example db.shop.svc.cluster.local", "name exact Example.COM. git.lab.example",
    "name db.corp.example out.shop.svc.cluster.local", "name git.lab.example example.com",
    "name suffix .corp.example .shop.svc.cluster.local", "name suffix corp.example lab.example",
    "name suffix .cluster.local. .k8s.test. answer auto", "name suffix example.com a..example",
    "name prefix www git", "name prefix wi xx", "name substring corp lab", "name substring lab.ex corp.ex",
    r"name regex (.*)\.corp\.example {1}.shop.svc.cluster.local", r"name regex ^www\.example\.com$ cp1",
    r"name regex ^(?P<host>[a-z]+)\.(lab|corp)\.example\.$ {1}.dev.{2}.example answer name (.+)\.dev\.(.+)\. {1}.{2}",
    "type AAAA A", "type ANY HINFO", "type a txt", "ttl wiki.corp.example 5", "ttl regex .*example 5",
    "edns0 local set 0xffee abc", "edns0 nsid replace", "class CH IN",
)  # fmt: skip
EXPRESSIONS = (
    "type() == 'AAAA'", "type() in ['A', 'SRV']", "type() != 'A'", "type() not in ['A', 'AAAA']",
    "name() == 'example.com.'", r"name() matches '^[a-z]+\\.corp\\.example\\.$'", "name() endsWith 'cluster.local.'",
    "name() contains 'shop'", "name() startsWith 'www'", "not (name() matches 'lab')", "class() == 'IN'",
    *(f"incidr(client_ip(), '{net}')" for net in NETS), f"!incidr(client_ip(), '{NETS[0]}')",
    f"client_ip() == '{CLIENTS[0]}'", f"client_ip() != '{CLIENTS[0]}'", "server_port() == '53'", "true",
)  # fmt: skip
PASSING = (
    "errors", "log", "cache 30", "loop", "reload", "loadbalance", "health", "ready", "prometheus :9153", "bufsize 1232",
    "cache {\nsuccess 9984 30\ndenial 9984 5\nprefetch 10 1m 20%\n}", "health {\nlameduck 5s\n}", "any", "local",
    "minimal", "metadata", "import custom/*.override", "import none/*.override", "autopath @kubernetes", "whoami",
)  # fmt: skip
# Most of these keep some release from starting. The others only look as if they might.
SUSPECTS = (
    "proxy . 198.18.0.11", "forwrad . 198.18.0.11", "Cache 30", "k8s_gateway apps.example", "fallthrough", "federation",
    "import missing.conf", "errors", "log", "cache", "loop", "hosts", "reload", "ready", "health", "loadbalance",
    "kubernetes cluster.local", "kubernetes in-addr.arpa", "kubernetes 10.0.0.0/8", "k8s_external lab.example",
    "cache 0", "cache 30s", "reload 30", "reload 10s", "health 8080", "health :8081", "ready 8181", "prometheus 9153",
    "loop 5", "bufsize 100", "bind", "errors stdout", "errors stderr", "loadbalance random", "debug",
    "timeouts {\nread 5s\n}",
    "multisocket 1", "header {\nresponse set ra\n}", "health { lameduck 5s }", "health {\nlameduck 5\n}",
    "log . {\nclass error denial\n}", "log {\nclass errors\n}", "log {\nclas all\n}", "errors {\nstacktrace\n}",
    "ready {\nmonitor continuously\n}", "template A", "template in a", "template IN A {\nmatch (a\n}",
    "template IN A {\nmatch a(?=b)\n}", "template IN A {\nrcode nxdomain\n}", "template IN MX {\nederror 21\n}",
    "template IN AAAA { rcode NXDOMAIN }", "rewrite", "rewrite name a.example", "rewrite nmae a.example b.example",
    "rewrite name glob a b", "rewrite name regex (a b", "rewrite name regex a {1}", "rewrite type A B",
    "rewrite name suffix a b answer", "rewrite name a.example b.example c.example", "rewrite answer name a b",
    "rewrite cname exact a.test b.test", "rewrite rcode a.test SERVFAIL NOERROR", "acl {\ndeny\n}",
    "acl {\nblock net 10.0.0.0/33\n}", "acl {\nblock type a\n}", "acl {\nblock 10.0.0.0/8\n}", "acl {\nallow net\n}",
    "view {\nexpr true\n}", "hosts {\nfallthrough\n192.0.2.80 late.example\n}", "hosts {\nttl 0\n}",
    "hosts {\nfalthrough\n}", "hosts { 192.0.2.80 example.com }", "hosts {\n192.0.2.80 example.com\nfallthrough }",
    *(f"cache {{\n{option}\n}}" for option in (
        "disable denial cluster.local", "disable all", "keepttl", "serve_stale", "serve_stale 1", "servfail 0",
        "success", "success 10 0", "prefetch 1 1m 5%", "sucess 10")),
    *(f"kubernetes cluster.local {{\n{option}\n}}" for option in (
        "upstream", "resyncperiod 30s", "pods", "pods secure", "ttl 4000", "ttl 30s", "falthrough", "cache 30",
        "startup_timeout 9s", "apiserver_qps 9", "ignore empty", "namespaces", "pods insecure fallthrough")),
    *(f"forward {words}" for words in (
        ".", "/etc/resolv.conf", ". ns.corp.example", ". 198.18.0.11,198.18.0.12", ". 198.18.0.311",
        "198.18.0.11 198.18.0.12",
        ". udp://198.18.0.11", ". grpc://198.18.0.11", ". dns://198.18.0.11:53", "." + " 198.18.0.11" * 15,
        "." + " 198.18.0.11" * 16, ". 198.18.0.11 { prefer_udp }", ". 198.18.0.11 { policy sequential }")),
    *(f"forward . 198.18.0.11 {{\n{option}\n}}" for option in (
        "policy first", "max_fails many", "max_fails 3 prefer_udp", "prefer_udp yes", "expire 10",
        "health_check 5s no_rec",
        "max_concurent 1000", "next", "next NODATA", "next_on_nodata", "failover SERVFAIL", "max_age 60s", "except",
        "failfast_all_unhealthy_upstreams", "read_timeout 3s", "max_idle_conns 9",
        "max_connect_attempts 2", "fallthrough")),
)  # fmt: skip


class Ask(NamedTuple):
    name: str
    type: str
    client: str
    server: str
    port: int


class Case(NamedTuple):
    corefile: str
    questions: list[Ask]


def generate(seed, number, version):
    return Dice(f"{seed}/{number}", tuple(map(int, version.split(".")))).case()


class Dice(random.Random):
    def __init__(self, seed, version):
        super().__init__(seed)
        self.version = version

    def __new__(cls, *_):
        return super().__new__(cls)

    def chance(self, share, since=()):
        """What the release is too old for is rare, so that most Corefiles start."""
        return self.random() < (share if self.version >= since else share / 25)

    def some(self, items, most):
        return self.sample(items, self.randint(1, most))

    def zones(self, share):
        return " ".join(self.some(ZONES, 2)) if self.chance(share) else ""

    def fallthrough(self, share):
        return [f"fallthrough {self.zones(0.3)}"] if self.chance(share) else []

    def case(self):
        keys = [self.choice((".:53", ".:53", ".:53", ".", "dns://.:53"))] if self.chance(0.95) else []
        keys += [self.key(zone) for zone in self.sample(ZONES, self.choice((0, 1, 1, 2)) if keys else 2)]
        keys += [self.choice(keys)] if self.chance(0.06) else []
        blocks = [(key, self.plugins(key)) for key in keys]
        while self.chance(0.25, (1, 10)):
            key = self.choice(keys)
            blocks.insert(0 if self.chance(0.9) else len(blocks), (key, [self.view(), *self.plugins(key)]))
        if self.chance(0.3):
            suspect, lines = self.choice(SUSPECTS), self.choice(blocks)[1]
            if self.chance(0.8):
                lines[:] = [line for line in lines if line.split()[0] != suspect.split()[0]]
            lines.append(suspect)
        text = "".join(f"{_braced(key, lines or [''])}\n" for key, lines in blocks)
        text += "import /etc/coredns/custom/*.server\n" if self.chance(0.1) else ""
        return Case(text, list(dict.fromkeys(self.question(":5353" in text) for _ in range(QUESTIONS))))

    def question(self, second_port):
        inside = self.choice([*(f"{name}." for name in INSIDE), ""]) + "cluster.local"
        name = self.choice(OUTSIDE) if self.chance(0.6) else inside
        kind = "PTR" if name.endswith("arpa") and self.chance(0.7) else self.choice(TYPES)
        port = 5353 if second_port and self.chance(0.3) else 53
        return Ask(name, kind, self.choice(CLIENTS), self.choice(SERVERS), port)

    def key(self, zone):
        odd = (f"{zone}:5353", f"{zone.upper()}.", f"*.{zone}:53", f"{zone}:53 other.test:53", f"grpc://{zone}:5443",
               "10.96.0.0/16:53", ".:5353", f".{zone}:53", f"{zone}:53, cluster.local:5353")  # fmt: skip
        return self.choice(odd) if self.chance(0.3) else f"{zone}:53"

    def plugins(self, key):
        lines = list({line.split()[0]: line for line in self.sample(PASSING, self.randint(0, 4))}.values())
        lines += [f"bind {' '.join(self.some(SERVERS, 2))}"] if self.chance(0.04) else []
        if self.chance(0.8 if key.endswith((".:53", ".")) or "cluster" in key else 0.1):
            lines.append(self.kubernetes())
            if self.chance(0.1):
                headless = ["headless"] if self.chance(0.3, (1, 9, 4)) else []
                falls = ["fallthrough"] if self.chance(0.4, (1, 11)) else []
                lines.append(_braced(f"k8s_external lab.example {self.zones(0.2)}", headless + falls))
        for share, most, make in ((0.15, 2, self.acl), (0.35, 3, self.rewrite), (0.25, 2, self.template)):
            lines += [make() for _ in range(self.randint(1, most))] if self.chance(share) else []
        lines += [self.hosts()] if self.chance(0.3) else []
        lines += [f"file /etc/coredns/zone.db {self.choice(('.', *ZONES))}"] if self.chance(0.06) else []
        lines += [f"file /etc/coredns/full.db {self.choice(ZONES[:3])}"] if self.chance(0.02) else []
        lines += [f"grpc {self.choice(ZONES)} 198.18.0.11"] if self.chance(0.03) else []
        count = self.randint(2, 3) if self.chance(0.4, (1, 9, 4)) else int(self.chance(0.85))
        lines += [self.forward() for _ in range(count)]
        self.shuffle(lines)
        return lines

    def view(self):
        joined = self.choice((" && ", " || ", " and ", " or ")).join(self.some(EXPRESSIONS, 2))
        more = [f"expr {self.choice(EXPRESSIONS)}"] if self.chance(0.15) else []
        return _braced("view some", [f"expr {joined}", *more])

    def kubernetes(self):
        zones = self.choice(("cluster.local in-addr.arpa ip6.arpa",) * 4 + ("cluster.local", "k8s.test 10.96.0.0/16"))
        options = [f"pods {self.choice(('insecure',) * 4 + ('disabled', 'verified'))}"] if self.chance(0.7) else []
        rare = ("namespaces default empty", "namespaces shop", "ignore empty_service", "noendpoints", "ttl 30")
        options += [self.choice(rare)] if self.chance(0.3) else []
        falls = ["fallthrough in-addr.arpa ip6.arpa"] if self.chance(0.5) else self.fallthrough(0.5)
        return _braced(f"kubernetes {zones}", options + falls)

    def acl(self):
        def line():
            action = "drop" if self.chance(0.1, (1, 10, 1)) else self.choice(("allow", "block", "filter"))
            kinds = f" type {self.choice(('A', 'AAAA', 'A SRV', '*', 'ANY'))}" if self.chance(0.5) else ""
            return action + kinds + (f" net {' '.join(self.some((*NETS, CLIENTS[1], '*'), 2))}" * self.chance(0.8))

        return _braced(f"acl {self.zones(0.6)}", [line() for _ in range(self.randint(1, 3))])

    def rewrite(self):
        mode, rule = self.choice(("", "stop", "continue")), self.choice(REWRITES)
        if self.chance(0.2):
            return _braced(f"rewrite {mode}", rule.replace(" answer", "\nanswer").split("\n"))
        return f"rewrite {mode} {rule}"

    def template(self):
        head = self.choice(("IN A", "IN A", "ANY AAAA", "IN ANY", "ANY ANY", "CH TXT", "IN TXT"))
        body = self.choice((
            ["rcode NXDOMAIN"], ["rcode NOERROR"], ["rcode REFUSED"], ["rcode SERVFAIL"], [],
            ['answer "{{ .Name }} 60 IN A 192.0.2.50"'], ['answer "{{.Name}} IN AAAA 2001:db8::50"'],
            ['answer "{{ .Name }} 60 {{ .Class }} TXT {{ .Zone }}"'],
            [r"match ^(www|git)\. ^db[.]", 'answer "{{ .Name }} 60 IN A 192.0.2.51" "{{ .Name }} 60 IN A 192.0.2.52"'],
            [r"match ^example\.com$", "rcode NXDOMAIN"],
            [r"match ^ip-(?P<a>\d+)-0-2-([0-9]*)\.",
             'answer "{{ .Name }} 60 IN A {{ .Group.a }}.0.2.{{ index .Match 2 }}"'],
            [r"match ^alias\.", 'answer "{{ .Name }} 60 IN CNAME www.corp.example."'],
            [r"match ^alias\.", 'answer "{{ .Name }} 60 IN CNAME db.shop.svc.cluster.local."'],
        ))  # fmt: skip
        return _braced(f"template {head} {self.zones(0.7)}", body + self.fallthrough(0.7))

    def hosts(self):
        entries = ("192.0.2.80 example.com WWW.example.com.", "2001:db8::80 wiki.corp.example", "no_reverse", "ttl 60",
                   "192.0.2.81 db.shop.svc.cluster.local", "192.0.2.82 *.lab.example",
                   "192.0.2.83 www.corp.example")  # fmt: skip
        file = self.choice(("/etc/coredns/NodeHosts", "/etc/coredns/site.hosts"))
        head = f"hosts {file} {self.zones(0.4)}" if self.chance(0.5) else "hosts"
        return _braced(head, self.some(entries, 3) + self.fallthrough(0.8))

    def upstreams(self):
        return self.some([*UPSTREAMS, "/etc/resolv.conf"], 2 if self.chance(0.3) else 1)

    def forward(self):
        upstreams = self.upstreams()
        options = [f"except {self.zones(1)}"] if self.chance(0.2) else []
        options += [f"policy {self.choice(('sequential', 'random', 'round_robin'))}"] if self.chance(0.3) else []
        codes = " ".join(self.some(("NXDOMAIN", "servfail", "REFUSED"), 3))
        options += [f"next {codes}"] if self.chance(0.4, (1, 11, 4)) else []
        options += ["next_on_nodata"] if self.chance(0.2, (1, 14, 4)) else []
        options += ["failover SERVFAIL REFUSED"] if self.chance(0.1, (1, 13)) else []
        return _braced(f"forward {self.choice(ZONES) if self.chance(0.3) else '.'} {' '.join(upstreams)}", options)


def _braced(head, lines):
    body = "".join(f"    {row}".rstrip() + "\n" for line in lines for row in line.split("\n"))
    return f"{head.strip()} {{\n{body}}}" if lines else head.strip()
