"""From the command line, the settings file and KUBECONFIG to the playbooks' variables."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..model.documents import decode, load_all, records_at, text_at
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.variables import Variables
from ..reading.paths import absolute, checkout_of, lies_in

Settings = Mapping[str, Any]
REPOSITORY_FILE = ".noloop.yml"
# A repository may come from anybody. Its own file only says what to check: it can't pick a kubeconfig, whose plugins
# are programs, and it can't make the command write, download or start anything, or read outside the repository.
_OWN_IN_A_REPOSITORY = frozenset(
    f"noloop_{name}"
    for name in (
        *("manifests", "manifests_exclude", "charts", "installer", "accept", "repair", "expect", "fail_on"),
        *("unshadow", "air_gapped", "drop_search", "cluster"),
    )
)


@dataclass(frozen=True)
class Options:
    """Those that all commands have."""

    kubeconfig: str | None
    context: str | None
    inventory: Sequence[str]
    become: bool
    ansible_args: Sequence[str]
    cluster: str | None
    charts: Sequence[str]
    download: bool
    pairs: Sequence[str]
    settings: str | None
    output: str
    output_dir: str | None

    @property
    def for_ansible(self) -> list[str]:
        inventories = [word for inventory in self.inventory for word in ("-i", inventory)]
        return [*inventories, *["--become"] * self.become, *self.ansible_args]

    def variables(self, paths: Sequence[str], own: Mapping[str, Any], needs_cluster: bool) -> dict[str, Any]:
        """An option beats -e, and that beats the file. Raises InvalidInput."""
        by_option = {"noloop_kubeconfig": self.kubeconfig, "noloop_kube_context": self.context, **own}
        by_option |= {"noloop_output_dir": self.output_dir, "noloop_cluster": self.cluster}
        by_option |= {"noloop_charts": list(self.charts) or None, "noloop_download": self.download or None}
        by_option |= {"noloop_manifests": [path for path in paths if path != "-"] if paths else None}
        values = self._from_file() | dict(map(_pair, self.pairs))
        values |= {name: value for name, value in by_option.items() if value is not None}
        has_other_input = paths or self.inventory or values.get("noloop_manifests")
        needs_cluster = needs_cluster and not (self.inventory or values.get("noloop_base"))
        if "noloop_kubeconfig" not in values and (
            needs_cluster or "noloop_kube_context" in values or not has_other_input
        ):
            values |= _usual_kubeconfig(str(values.get("noloop_kube_context", "")))
        return values

    def _from_file(self) -> dict[str, Any]:
        """With an inventory, that is where the settings are."""
        if self.settings:
            return _read(self.settings)
        if self.inventory or not os.path.lexists(REPOSITORY_FILE):
            return {}
        _refuse_outside(REPOSITORY_FILE)
        values = _read(REPOSITORY_FILE)
        if others := sorted(name for name in values if name.startswith("noloop_") and name not in _OWN_IN_A_REPOSITORY):
            summary = message("command.not-in-repository", where=Location(REPOSITORY_FILE), names=others)
            raise InvalidInput(summary, message("command.not-in-repository-fix", file=REPOSITORY_FILE))
        for name in ("noloop_manifests", "noloop_charts"):
            for path in Variables(values).items(name, ","):
                _refuse_outside(str(path))
        return values


def _refuse_outside(path: str) -> None:
    if "\0" in path or not lies_in(absolute(path), checkout_of(Path.cwd()) or Path.cwd()):
        summary = message("confined.setting", where=Location(REPOSITORY_FILE), value=path)
        raise InvalidInput(summary, message("command.not-in-repository-fix", file=REPOSITORY_FILE))


def _read(path: str) -> dict[str, Any]:
    documents = load_all(decode(Path(path).read_bytes(), path), path)
    if documents[1:] or not all(isinstance(document, dict) for document in documents):
        raise InvalidInput(message("command.no-mapping", where=Location(path)), message("command.no-mapping-fix"))
    return {str(name): value for document in documents for name, value in document.items()}


def _pair(text: str) -> tuple[str, Any]:
    """A value in brackets or braces is a list or a mapping, as in YAML. Any other is text."""
    name, equals, value = text.partition("=")
    if not (equals and name.isidentifier()):
        raise InvalidInput(message("command.no-pair", where=Location("-e"), value=name), message("command.no-pair-fix"))
    return name, load_all(value, f"-e {name}")[0] if value.startswith(("[", "{")) else value


def _usual_kubeconfig(context: str) -> dict[str, str]:
    """Of the files in KUBECONFIG, the first that has the context. As for kubectl, the first to name one chooses it."""
    listed = [path for path in os.environ.get("KUBECONFIG", "").split(os.pathsep) if path]
    paths = [path for path in listed or [os.path.expanduser("~/.kube/config")] if os.path.isfile(path)]
    if not paths:
        raise InvalidInput(message("command.nothing-to-check"), message("command.nothing-to-check-fix"))
    if not paths[1:]:
        return {"noloop_kubeconfig": paths[0]}
    files = {path: _read(path) for path in paths}
    context = context or next(filter(None, (text_at(file, "current-context") for file in files.values())), "")
    having = (path for path, file in files.items() if context in _contexts(file))
    return {"noloop_kubeconfig": next(having, paths[0])} | ({"noloop_kube_context": context} if context else {})


def _contexts(kubeconfig: Mapping[str, Any]) -> list[str]:
    return [text_at(entry, "name") for entry in records_at(kubeconfig, "contexts")]
