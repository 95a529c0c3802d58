"""Find the ConfigMaps, Secrets and files from which a release takes values."""

import base64
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from ...model.documents import decode, dig, load_one, mapping_at, records_at, text_at
from ...model.errors import InvalidInput
from ...model.messages import Location, Message, message
from ...model.objects import KubeObject
from ...model.origins import Spot
from ...model.releases import Layer, combined
from ...model.values import read_values, set_by_path
from .nearby import Nearby

FILE = "File"  # the kind of a holder that is a values file
BROKEN = "releases.broken"  # the message for values that Helm would refuse too
_GLOB = re.compile(r"[*?\[]")


def _ending(name: str) -> tuple[str, ...]:
    return tuple(part for part in PurePath(name).parts if part not in ("..", "/") and part[0] != "$")


def _awaits_variables(text: str) -> bool:
    """Whether it is YAML but for Flux's variables, and for tags, which Helm ignores."""
    text = re.sub(r"(?m)^[ \t]*\$\{.*|(?<=\s)![\w!/:.-]+", "", text)
    with suppress(InvalidInput):
        load_one(re.sub(r"\$\{[^}\n]*\}", "x", text), "values")
        return True
    return False


class Sources:
    """The layers of one release, in the order in which they are asked for."""

    def __init__(self, release: KubeObject, nearby: Nearby) -> None:
        self.release, self._nearby = release, nearby
        self.layers: list[Layer] = []
        self.missing: list[Message] = []

    def beside(self, kind: str, name: str, namespace: str = "") -> KubeObject | None:
        """The nearest to the release, since each cluster of a repository may have its own."""
        return self._nearby.object(kind, name, namespace or self.release.given_namespace, self.release.path)

    def inline(self, *keys: str, is_template: bool = False, holder: KubeObject | None = None) -> None:
        holder = holder or self.release
        given: Any = holder.body
        for key in keys:
            given = given[int(key)] if isinstance(given, list) and key.isdigit() else dig(given, key)
        if isinstance(given, Mapping) or (given is None and keys[-1] in ("values", "valuesObject")):
            self.layers.append(Layer(holder, keys, given or {}, "mapping"))
        else:
            self._text(holder, keys, "" if given is None else str(given), is_template)

    def setting(self, keys: tuple[str, ...], path: str, value: Any, holder: KubeObject | None = None) -> None:
        """As with Helm's --set."""
        value = {"true": True, "false": False}.get(value, value) if isinstance(value, str) else value
        self.layers.append(Layer(holder or self.release, keys, set_by_path(combined(self.layers), path, value)))

    def stored(
        self, kind: str, name: str, key: str, optional: bool = False, target: str = "", is_template: bool = False
    ) -> None:
        holder, absent = self.beside(kind, name), message("releases.missing-key", key=key, kind=kind, name=name)
        section = "stringData" if holder and key in mapping_at(holder.body, "stringData") else "data"
        if not holder or key not in mapping_at(holder.body, section):
            if not optional or self._is_sealed(name):
                self.missing.append(absent)
            return
        text = text_at(holder.body, section, key)
        try:
            text = decode(base64.b64decode(text), name) if (kind, section) == ("Secret", "data") else text
        except ValueError:
            self.missing.append(absent)
            return
        if target:
            self.setting((section, key), target, text.strip().strip("\"'"), holder)
        elif path := holder.made_from.files.get(key):  # a generator has made the object from that file
            origin = replace(holder.made_from, sources=(Spot(path),))
            self._text(KubeObject({"kind": FILE}, path, 1, origin=origin), (), text, is_template)
        else:
            self._text(holder, (section, key), text, is_template)

    def file(self, name: str, optional: bool = False) -> None:
        self.files([name], optional)

    def files(self, names: Sequence[str], optional: bool) -> None:
        """As in Argo CD, a glob leaves out the files that are named outright, and those that an earlier one took."""
        taken = set(map(self._find, names))
        for name in names:
            if not (path := self._find(name)) and _GLOB.search(name):
                found = self._nearby.matches(_ending(name), self.release.path)
                paths = [match for match in found if match not in taken]
                taken.update(found)
            else:
                found = paths = [path] if path else []
            for path in paths:
                self._text(KubeObject({"kind": FILE}, path, 1), (), decode(self._nearby.files[path], path))
            if not (found or optional):
                self.missing.append(message("releases.missing-file", name=name))

    def dependencies(self, folder: str) -> Sequence[Mapping[str, Any]]:
        """The subcharts of a chart in the repository."""
        with suppress(InvalidInput):  # it is listed as not read
            if path := self._find(f"{folder}/Chart.yaml"):
                return records_at(load_one(decode(self._nearby.files[path], path), path), "dependencies")
        return ()

    def _find(self, name: str) -> str:
        """`name` is the end of its path."""
        return self._nearby.file(_ending(name), self.release.path)

    def _is_sealed(self, name: str) -> bool:
        return any(self.beside(kind, name) for kind in ("EncryptedSecret", "SealedSecret", "ExternalSecret"))

    def _text(self, holder: KubeObject, keys: tuple[str, ...], text: str, is_template: bool = False) -> None:
        try:
            values = read_values(text, is_template)
        except InvalidInput:
            place = Location(holder.source, field=".".join(keys)) if keys else Location(holder.path)
            is_unfinished = is_template or _awaits_variables(text)
            self.missing.append(message("releases.not-yaml" if is_unfinished else BROKEN, place=place))
            return
        is_secret = holder.kind in ("Secret", FILE)
        self.layers.append(Layer(holder, keys, values) if is_secret else Layer(holder, keys, values, "text", text))
