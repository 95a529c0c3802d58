"""The plan as an inventory folder, for running Kubespray without this collection.

Shared values go to `kube_control_plane` and `kube_node`. Ansible ranks both above `all` and `k8s_cluster`, whether
that is their parent or made by `group_by`, and they exist before Kubespray's first task and hold nodes added later.
"""

import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ....module_utils.paths import OWN_RESOLV_CONF
from ...model.errors import InvalidInput
from ...model.exported import HEADER, NOTES, Own, Render
from ...model.messages import Message, Value, message
from ...model.plan import Setting
from ...model.variables import EXPORTED
from ...model.yaml_writer import dump_variables
from ...planner.draft import Draft
from ...planner.own_file import as_written

NODE_FILE = EXPORTED + "node_file"

_NAME = "zz-noloop.yml"  # of the files in one folder, Ansible reads this one last
_GROUPS = ("kube_control_plane", "kube_node")
_EXTENSIONS = ("", ".yml", ".yaml", ".json")  # Ansible reads only the first that exists, and a folder counts as ""
_COPY_ARGUMENTS = f'{{"dest": "{OWN_RESOLV_CONF}", "mode": "0644", "content": "{{{{ {NODE_FILE} }}}}"}}'


def inventory(draft: Draft, own: Own, kept: Mapping[str, Setting], render: Render) -> dict[str, str]:
    """Text by path in the exported inventory. `kept` is from the last export."""
    node_files = {
        host: choice.content or as_written(draft.cluster.nodes[host])
        for host, choice in draft.plan.files.items()
        if choice.path == OWN_RESOLV_CONF
    }
    return files({**kept, **draft.plan.settings}, draft.plan.host_settings, node_files, own, render)


def files(
    shared: Mapping[str, Setting],
    per_host: Mapping[str, Mapping[str, Setting]],
    node_files: Mapping[str, str],
    own: Own,
    render: Render,
) -> dict[str, str]:
    """Text by relative path."""
    contents = {f"group_vars/{group}": _document([HEADER], _variables(shared, own)) for group in _GROUPS if shared}
    withheld: list[Value] = [*_withheld(shared, own)]
    for host in sorted({*filter(per_host.get, per_host), *node_files}):
        if "/" in host or host in (".", "..") or not host.isprintable():
            raise InvalidInput(message("input.host-name", value=host), message("input.host-name-fix"))
        paragraphs, values = [HEADER], _variables(per_host.get(host, {}), own)
        if host in node_files:
            paragraphs.append(render(_node_file_step([host])))
            values[NODE_FILE] = node_files[host]
        contents[f"host_vars/{host}"] = _document(paragraphs, values)
        withheld += [message("export.of-host", name=name, host=host) for name in _withheld(per_host.get(host, {}), own)]
    clashes = sorted(stem + ending for stem in contents for ending in _EXTENSIONS if stem + ending in own.files)
    return {
        NOTES: _notes(sorted(node_files), withheld, clashes, render),
        **{_path(stem, own.files): text for stem, text in contents.items()},
    }


def _path(stem: str, own_files: Collection[str]) -> str:
    """A folder would hide the operator's file of the same name, so beside one the export takes a lower-ranking name."""
    taken = [index for index, ending in enumerate(_EXTENSIONS) if stem + ending in own_files]
    free = _EXTENSIONS[taken[-1] + 1 :] if taken else ()
    return stem + free[0] if free else f"{stem}/{_NAME}"


def _variables(settings: Mapping[str, Setting], own: Own) -> dict[str, Any]:
    values, withheld = {}, _withheld(settings, own)
    for name in sorted(settings):
        if name not in withheld:
            values[name] = settings[name].value
        values[EXPORTED + name] = settings[name].added
    return values


def _withheld(settings: Mapping[str, Setting], own: Own) -> list[str]:
    theirs = {name: set(_words(setting.value)) - set(_words(setting.added)) for name, setting in settings.items()}
    return sorted(name for name, words in theirs.items() if not all(map(own.shows, words)))


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from re.findall(r"[^\s=,:/\"'\\]+", value)
    elif isinstance(value, (list, tuple, dict)):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _words(item)


def _notes(needy_hosts: list[str], withheld: list[Value], clashes: list[str], render: Render) -> str:
    """The notes are an inventory file, because Kubespray's ansible.cfg has Ansible parse a README as one too."""
    paragraphs = [message("export.usage")]
    if needy_hosts:
        paragraphs.append(_node_file_step(needy_hosts))
    if withheld:
        paragraphs.append(message("export.withheld", prefix=EXPORTED, variables=withheld))
    if clashes:
        paragraphs.append(message("export.clash", files=clashes))
    return _document(list(map(render, paragraphs)), {"all": {"children": {}}})


def _node_file_step(hosts: list[str]) -> Message:
    return message("export.node-file", hosts=hosts, pattern=shlex.quote(",".join(hosts)), arguments=_COPY_ARGUMENTS)


def _document(paragraphs: list[str], values: Mapping[str, Any]) -> str:
    comments = "".join(f"# {line}".rstrip() + "\n" for line in "\n\n".join(paragraphs).splitlines())
    return f"---\n{comments}{dump_variables(values)}"
