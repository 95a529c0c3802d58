"""The plan as an inventory folder, for running Kubespray without this collection.

Shared values go to `kube_control_plane` and `kube_node`. Ansible ranks both above `all` and `k8s_cluster`, whether
that is their parent or made by `group_by`, and they exist before Kubespray's first task and hold nodes added later.
"""

import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ....module_utils.paths import OUR_RESOLV_CONF
from ...model.errors import InvalidInput
from ...model.exported import HEADER, NOTES, Own
from ...model.messages import message
from ...model.plan import Setting
from ...model.variables import EXPORTED
from ...model.yaml_writer import dump_variables
from ...planner.draft import Draft
from ...planner.own_file import as_written

NODE_FILE = EXPORTED + "node_file"

_NAME = "zz-noloop.yml"  # of the files in one folder, Ansible reads this one last
_GROUPS = ("kube_control_plane", "kube_node")
_EXTENSIONS = ("", ".yml", ".yaml", ".json")  # Ansible reads only the first that exists, and a folder counts as ""
_USAGE = """\
Written by noloop.dns: Kubespray's own variables, set so that cluster DNS can start.
Give this folder to every Kubespray run, after your own inventory:

  ansible-playbook -i YOUR_INVENTORY -i THIS_FOLDER --become cluster.yml

or copy its group_vars/ and host_vars/ into your inventory's folder.

A list or mapping here holds your own items too, and replaces yours. After you change one
of yours, or add a node, export again from your inventory alone."""
_NODE_FILE_STEP = """\
NOT ENOUGH BY ITSELF: the kubelet of {hosts} needs a file that no Kubespray variable can create.
Write it before the first Kubespray run, and again after reset.yml, which removes it:

  ansible -i YOUR_INVENTORY -i THIS_FOLDER {pattern} --become -m file -a 'path=/etc/kubernetes state=directory'
  ansible -i YOUR_INVENTORY -i THIS_FOLDER {pattern} --become -m copy -a '{arguments}'"""
_COPY_ARGUMENTS = f'{{"dest": "{OUR_RESOLV_CONF}", "mode": "0644", "content": "{{{{ {NODE_FILE} }}}}"}}'
_CLASH = """\
Ansible reads one file or one folder for each host and group, and you have the files below.
A second -i works as it is. To copy instead, first turn each NAME.yml into NAME/main.yml,
and export again: until then Ansible would read your file and pass over the exported one.
"""
_WITHHELD = f"""\
NOT ENOUGH BY ITSELF: your own items in the variables below may be secret, as they come from a vault
or from outside the inventory's files. They are not copied here, so neither is the variable.
Add the items of {EXPORTED}NAME to your own NAME:
"""


def inventory(draft: Draft, own: Own, kept: Mapping[str, Setting]) -> dict[str, str]:
    """Text by path in the exported inventory. `kept` is from the last export."""
    node_files = {
        host: choice.content or as_written(draft.cluster.nodes[host])
        for host, choice in draft.plan.files.items()
        if choice.path == OUR_RESOLV_CONF
    }
    return files({**kept, **draft.plan.settings}, draft.plan.host_settings, node_files, own)


def files(
    shared: Mapping[str, Setting],
    per_host: Mapping[str, Mapping[str, Setting]],
    node_files: Mapping[str, str],
    own: Own | None = None,
) -> dict[str, str]:
    """Text by relative path."""
    own = own or Own()
    contents = {f"group_vars/{group}": _document([HEADER], _variables(shared, own)) for group in _GROUPS if shared}
    withheld = _withheld(shared, own)
    for host in sorted({*filter(per_host.get, per_host), *node_files}):
        if "/" in host or host in (".", "..") or not host.isprintable():
            raise InvalidInput(message("input.host-name", value=host), message("input.host-name-fix"))
        paragraphs, values = [HEADER], _variables(per_host.get(host, {}), own)
        if host in node_files:
            paragraphs.append(_node_file_step([host]))
            values[NODE_FILE] = node_files[host]
        contents[f"host_vars/{host}"] = _document(paragraphs, values)
        withheld += [f"{name} of {host}" for name in _withheld(per_host.get(host, {}), own)]
    clashes = sorted(stem + ending for stem in contents for ending in _EXTENSIONS if stem + ending in own.files)
    return {
        NOTES: _notes(sorted(node_files), withheld, clashes),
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


def _notes(needy_hosts: list[str], withheld: list[str], clashes: list[str]) -> str:
    """The notes are an inventory file, because Kubespray's ansible.cfg has Ansible parse a README as one too."""
    paragraphs = [_USAGE]
    if needy_hosts:
        paragraphs.append(_node_file_step(needy_hosts))
    for text, items in ((_WITHHELD, withheld), (_CLASH, clashes)):
        if items:
            paragraphs.append(text + "".join(f"\n  {item}" for item in items))
    return _document(paragraphs, {"all": {"children": {}}})


def _node_file_step(hosts: list[str]) -> str:
    pattern = shlex.quote(",".join(hosts))
    return _NODE_FILE_STEP.format(hosts=", ".join(hosts), pattern=pattern, arguments=_COPY_ARGUMENTS)


def _document(paragraphs: list[str], values: Mapping[str, Any]) -> str:
    comments = "".join(f"# {line}".rstrip() + "\n" for line in "\n\n".join(paragraphs).splitlines())
    return f"---\n{comments}{dump_variables(values)}"
