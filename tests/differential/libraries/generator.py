"""A Corefile that treats each name that a search list can make in a way of its own, and pods that ask it."""

import random
import re
from dataclasses import dataclass

DNS, OUTSIDE, NOBODY = "10.96.0.10", "198.51.100.53", "127.0.0.1"
OUTSIDE_ANSWER = "192.0.2.250"
DOMAINS = ("a.example", "b.example", "c.example")
_LONG = tuple(f"{letter * 60}.a.example" for letter in "wxyz")
_TREATMENTS = {
    "NXDOMAIN": 8, "both": 3, "A": 3, "AAAA": 1, "NOERROR": 1, "SERVFAIL": 1, "REFUSED": 1, "mixed": 3, "stray": 1,
    "alias": 1,
}  # fmt: skip
_FOR_ONE_TYPE = ("answer", "answer", "NXDOMAIN", "NOERROR", "SERVFAIL", "REFUSED")
# As a trace assumes, the outside server knows no name of one label, none that a search list makes, and every other.
OUTSIDE_COREFILE = f""". {{
    bind {OUTSIDE}
    template ANY ANY example {{
        rcode NXDOMAIN
    }}
    template ANY ANY {{
        match ^[^.]+[.]$
        rcode NXDOMAIN
        fallthrough
    }}
    template IN A {{
        answer "{{{{ .Name }}}} 60 IN A {OUTSIDE_ANSWER}"
    }}
    template IN AAAA
}}
"""


@dataclass
class Case:
    corefile: str
    names: list[str]
    pods: list[dict]  # each one's dnsConfig
    is_dual_stack: bool
    treatments: dict[str, str]


def generate(seed, number):
    chance = random.Random(f"{seed}/{number}")
    names = [".".join([f"n{index}", *"xyz"[: chance.choice((0, 0, 1, 2))]]) + "q" for index in range(20)]
    lines, treatments = [], {}
    for index, name in enumerate(f"{name}{end}" for name in names for end in ("", *(f".{zone}" for zone in DOMAINS))):
        (treatment,) = chance.choices(list(_TREATMENTS), list(_TREATMENTS.values()))
        if treatment == "stray":
            lines.append(f"rewrite continue name regex ^{re.escape(name)}[.]$ target.test.")
        elif treatment == "alias":
            treatment = f"CNAME {chance.choice(('target', 'lost'))}.test."
            lines.append(_template("ANY", name, f'answer "{name}. 60 IN {treatment}"\nupstream'))
        elif treatment != "NXDOMAIN":
            usual = {"both": ("answer", "answer"), "A": ("answer", "NOERROR"), "AAAA": ("NOERROR", "answer")}
            pair = chance.choices(_FOR_ONE_TYPE, k=2) if treatment == "mixed" else usual.get(treatment, [treatment] * 2)
            lines += _replies(name, index + 1, *pair)
            treatment = "/".join(pair)
        treatments[name] = treatment
    lines += [*_replies("target.test", 200, "answer", "NOERROR"), "template ANY ANY {\nrcode NXDOMAIN\n}"]
    corefile = ". {\n" + "\n".join(lines) + "\n}\n"
    asked = [name + chance.choice(("", "", "", "", ".")) for name in names]
    return Case(corefile, asked, [_dns_config(chance) for _ in range(4)], chance.random() < 0.5, treatments)


def _replies(name, number, to_a, to_aaaa):
    for kind, reply, address in (("A", to_a, f"192.0.2.{number}"), ("AAAA", to_aaaa, f"2001:db8::{number}")):
        yield _template(
            kind, name, f'answer "{name}. 60 IN {kind} {address}"' if reply == "answer" else f"rcode {reply}"
        )


def _template(kind, name, reply):
    return f"template IN {kind} {{\nmatch ^{re.escape(name)}[.]$\n{reply}\nfallthrough\n}}"


def _dns_config(chance):
    options = {"timeout": "1", "attempts": "1", "ndots": chance.choice("012555")}
    options |= dict.fromkeys(chance.choice(([], [], [], ["no-tld-query"], ["rotate"], ["single-request-reopen"])), "")
    return {
        "nameservers": chance.choice(([DNS], [DNS], [DNS], [DNS], [DNS, OUTSIDE], [NOBODY, DNS])),
        "searches": [*chance.sample(DOMAINS, chance.randint(1, 3)), *(_LONG if chance.random() < 0.1 else ())],
        "options": [{"name": name, **({"value": value} if value else {})} for name, value in options.items()],
    }
