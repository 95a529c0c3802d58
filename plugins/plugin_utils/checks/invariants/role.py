"""dns-down, where CoreDNS's role doesn't grant what its version watches."""

from collections.abc import Iterator

from ...model.findings import Finding
from ...model.messages import Location, message
from ...trace.topology import Topology


def check_role(topology: Topology) -> Iterator[Finding]:
    for process in topology.processes:
        if not (rights := process.rights) or not rights.lacks:
            continue
        account = "/".join(filter(None, rights.account))
        roles = [Location(role.source, field="rules") for role in rights.roles if "coredns" in role.name]
        lacks = [message("records.lack", verbs=lack.verbs, resource=lack.resource) for lack in rights.lacks]
        rules = [
            message("records.rule", group=lack.group, resource=lack.resource, verbs=lack.verbs) for lack in rights.lacks
        ]
        if not rights.is_proven:
            effect = message("records.unproven")
        else:
            effect = message("records.never-ready") if rights.unlisted else message("records.lags")
        where = roles[0] if roles else message("records.a-bound-role", account=account)
        fix = message("records.denied-fix", rules=rules, role=where)
        if binding := rights.astray:
            key = "records.one-namespace" if binding.kind == "RoleBinding" else "records.other-account"
            effect = message(key, binding=Location(binding.source), effect=effect)
            fix = message("records.bind-fix", account=account, rules=rules)
        yield Finding(
            code="dns-down",
            summary=message("records.denied", build=process.build.title, account=account, lacks=lacks, effect=effect),
            fix=fix,
            severity="error" if rights.unlisted else "warning",
            moments=("now", "cold-start"),
            subject=(process.server.key, "role"),
        )
