"""Namespaces with Services of each kind and the workloads behind them, and the questions to ask about those."""

import ipaddress
import random

NODE = "n1"
_PORTS = (
    [],
    [{"name": "sql", "port": 5432}],
    [{"name": "sql", "port": 5432}, {"name": "log", "port": 514, "protocol": "UDP"}],
)


def thing(version, kind, namespace, name, labels=None, **fields):
    metadata = {"name": name, "labels": labels or {}, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def generate(seed, number):
    """One namespace's objects."""
    chance, namespace = random.Random(f"{seed}/{number}"), f"ns{number}"
    objects = [thing("v1", "Namespace", "", namespace)]
    for index, name in enumerate(("db", "web", "mq")[: chance.choice((0, 2, 3, 3, 3))]):
        kind = chance.choice(("headless", "headless", "headless", "cluster", "cluster", "alias"))
        if kind == "alias":
            target = chance.choice((f"db.{namespace}.svc.cluster.local", f"lost.{namespace}.svc.cluster.local"))
            spec = {"type": "ExternalName", "externalName": chance.choice((target, "www.example.org", "192.0.2.9"))}
        else:
            spec = {"ports": chance.choice(_PORTS if kind == "headless" else _PORTS[1:])}
            spec |= {"clusterIP": "None"} if kind == "headless" else {}
            spec |= {"publishNotReadyAddresses": chance.random() < 0.2}
            spec |= {"externalName": "www.example.org"} if chance.random() < 0.1 else {}
            if chance.random() < 0.8:
                spec["selector"] = {"app": name, **({"tier": "other"} if chance.random() < 0.15 else {})}
                objects += _workloads(chance, namespace, name)
            else:
                objects += _own_endpoints(chance, namespace, name, f"172.{16 + index}.{number % 256}")
        objects.append(thing("v1", "Service", namespace, name, spec=spec))
    return objects


def _workloads(chance, namespace, name):
    labels, subdomain = {"app": name, "tier": "back"}, chance.choice((name, name, name, "elsewhere"))
    pod = {"nodeName": NODE, "containers": [{"name": "main", "image": "main"}]}
    if chance.random() < 0.7:
        spec = {"serviceName": subdomain, "replicas": chance.randint(1, 3), "podManagementPolicy": "Parallel"}
        spec |= {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
        spec |= {"ordinals": {"start": 2}} if chance.random() < 0.2 else {}
        yield thing("apps/v1", "StatefulSet", namespace, name, spec=spec)
    if chance.random() < 0.4:
        yield thing(
            "v1", "Pod", namespace, f"{name}-pod", labels, spec={**pod, "hostname": "own", "subdomain": subdomain}
        )


def _own_endpoints(chance, namespace, name, subnet):
    ports = chance.choice(_PORTS)
    if chance.random() < 0.5:
        labels = {"kubernetes.io/service-name": name}
        for family, address in (("IPv4", f"{subnet}.1"), ("IPv6", "2001:db8::"))[: chance.randint(0, 2)]:
            entry = {"addresses": [address], "conditions": chance.choice(({}, {"ready": True}, {"ready": False}))}
            entry |= chance.choice(({}, {"hostname": "own"}))
            fields = {"addressType": family, "endpoints": [entry], "ports": ports}
            yield thing("discovery.k8s.io/v1", "EndpointSlice", namespace, f"{name}-{family.lower()}", labels, **fields)
    else:
        subset = {"addresses": [{"ip": f"{subnet}.2", "hostname": "own"}], "notReadyAddresses": [{"ip": f"{subnet}.3"}]}
        yield thing("v1", "Endpoints", namespace, name, subsets=[{**subset, "ports": ports}])


def questions(namespace, addresses):
    """`addresses` are those of its Services and pods, each with its Service."""
    zone = f"{namespace}.svc.cluster.local"
    yield zone, "A"
    for name in ("db", "web", "mq"):
        yield from ((f"{name}.{zone}", kind) for kind in ("A", "AAAA", "SRV"))
        hosts = (*(f"{name}-{ordinal}" for ordinal in range(5)), "own", f"{name}-pod")
        yield from ((f"{host}.{name}.{zone}", "A") for host in hosts)
        yield from ((f"{port}.{name}.{zone}", "SRV") for port in ("_sql._tcp", "_log._udp", "_log._tcp"))
    for address, name in addresses:
        yield ipaddress.ip_address(address).reverse_pointer, "PTR"
        label = address.replace(".", "-").replace(":", "-") + "0" * address.endswith(":")
        yield f"{label}.{name}.{zone}", "AAAA" if ":" in address else "A"
