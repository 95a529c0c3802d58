"""What must change in a pool's objects, as JSON patches. A merge patch would repeat `files`, secrets and all."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...model.documents import dig, records_at, text_at
from ...model.installer import WrittenChange
from ...model.objects import KubeObject
from ...model.yaml_writer import dump
from .objects import Config

FLAG = "resolv-conf"
NEEDS_PROVIDER = (
    "The OpenStack provider refuses new dnsNameservers before version 0.12.6, so upgrade an older one first."
)
_ROLLS = {
    "KubeadmControlPlane": "Applying it rolls the control plane's machines.",
    "KubeadmControlPlaneTemplate": "Apply it to a copy under a new name, and point the ClusterClass at the copy. "
    "That rolls the control plane's machines in each cluster of the class.",
    "KubeadmConfigTemplate": "An edited template reaches only new machines. Apply it to a copy under a new name, and "
    "point the MachineDeployment's bootstrap.configRef, or the ClusterClass, at the copy. That rolls the machines.",
    "KubeadmConfig": "Only new machines get it, so applying it calls for a roll of the pool.",
    "OpenStackCluster": f"{NEEDS_PROVIDER} Machines learn it by DHCP, and pods keep their old copy: roll the "
    "machines, or recreate the DNS pods once the leases are renewed.",
    "OpenStackClusterTemplate": f"{NEEDS_PROVIDER} Apply it to a copy under a new name, and point the ClusterClass at "
    "the copy. Then roll the machines.",
}
Operation = dict[str, Any]


@dataclass(eq=False)
class Edits:
    config: Config
    flags: dict[str, str | None] = field(default_factory=dict)  # resolv-conf by section; None takes it out
    files: dict[str, str] = field(default_factory=dict)  # content by path
    patch_folders: dict[str, str] = field(default_factory=dict)  # by section
    name_servers: tuple[str, ...] = ()  # the subnet's

    @property
    def role(self) -> str:
        return "static" if any(path.endswith(".yaml") for path in self.files) else "kubelet"

    @property
    def file_entries(self) -> list[dict[str, str]]:
        return [
            {"path": path, "owner": "root:root", "permissions": "0644", "content": content}
            for path, content in self.files.items()
        ]


def json_patch(edits: Edits) -> Iterator[WrittenChange]:
    if operations := list(_operations(edits)):
        yield _change(edits.role, edits.config.object, operations)
    if edits.name_servers and (subnet := edits.config.name_servers):
        yield _change("kubelet", subnet.cloud, [_operation("replace", subnet.keys, list(edits.name_servers))])


def _operations(edits: Edits) -> Iterator[Operation]:
    body, keys = _copy_of_mappings(edits.config.object.body), edits.config.keys
    is_list = not text_at(body, "apiVersion").endswith(("v1beta1", "v1alpha4", "v1alpha3"))
    for section, path in edits.flags.items():
        place = (*keys, section, "nodeRegistration", "kubeletExtraArgs")
        given = dig(body, *place)
        if is_list and path is None and all(entry.get("name") == FLAG for entry in records_at(given)):
            yield from _remove_whole(body, keys, place) if given else ()
        elif isinstance(given, list) or (is_list and not given):
            yield from _in_list(body, place, "name", FLAG, None if path is None else {"name": FLAG, "value": path})
        else:
            yield _operation("remove", (*place, FLAG)) if path is None else _add(body, (*place, FLAG), path)
    for section, folder in edits.patch_folders.items():
        yield _add(body, (*keys, section, "patches", "directory"), folder)
    for entry in edits.file_entries:
        yield from _in_list(body, (*keys, "files"), "path", entry["path"], entry)


def _remove_whole(body: dict[str, Any], spec: tuple[str, ...], place: tuple[str, ...]) -> Iterator[Operation]:
    """v1beta2 allows no empty list or mapping, so each parent that would be left empty goes too."""
    while len(place) > len(spec) + 1 and len(dig(body, *place[:-1])) == 1:
        place = place[:-1]
    if len(dig(body, *place[:-1])) == 1:  # the spec itself must stay, so it gets a default spelt out
        yield _add(body, (*spec, "format"), "cloud-config")
    yield _operation("test", place, dig(body, *place[:-1]).pop(place[-1]))
    yield _operation("remove", place)


def _in_list(body: dict[str, Any], place: tuple[str, ...], key: str, name: str, entry: Any) -> Iterator[Operation]:
    """The test makes the patch fail if the list has changed since."""
    items = records_at(body, *place)
    old = [number for number, item in enumerate(items) if item.get(key) == name]
    for number in reversed(old):
        yield _operation("test", (*place, str(number), key), name)
        yield _operation("remove", (*place, str(number)))
    if entry:
        yield _operation("add", (*place, "-"), entry) if items else _add(body, place, [entry])


def _add(body: dict[str, Any], keys: tuple[str, ...], value: Any) -> Operation:
    """With the parents that are missing. `body` gets it too, for the operations that follow."""
    depth = next(number for number in range(len(keys) - 1, -1, -1) if isinstance(dig(body, *keys[:number]), dict))
    for key in reversed(keys[depth + 1 :]):
        value = {key: value}
    dig(body, *keys[:depth])[keys[depth]] = _copy_of_mappings(value)
    return _operation("add", keys[: depth + 1], value)


def _copy_of_mappings(value: Any) -> Any:
    return {key: _copy_of_mappings(item) for key, item in value.items()} if isinstance(value, Mapping) else value


def _operation(name: str, keys: tuple[str, ...], value: Any = None) -> Operation:
    return {"op": name, "path": "/" + "/".join(keys), **({} if value is None else {"value": value})}


def _change(role: str, found: KubeObject, operations: list[Operation]) -> WrittenChange:
    namespace = f" -n {found.given_namespace}" if found.given_namespace else ""
    advice = _ROLLS[found.kind].replace(". ", ".\n# ")
    name = "NAME_OF_THE_COPY" if found.kind.endswith("Template") else found.name
    text = (
        f"# Planned by noloop.dns: a JSON patch for {found.kind} {found.name}, in the management cluster.\n# {advice}\n"
        "# Make the change in the object's source, or run:\n"
        f"# kubectl{namespace} patch {found.kind.lower()} {name} --type json --patch-file THIS_FILE\n"
    )
    version, key = text_at(found.body, "apiVersion"), f"{found.given_namespace or 'default'}/{found.name}"
    return WrittenChange(
        role, version, found.kind, key, {"operations": operations}, found, text=text + dump(operations)
    )
