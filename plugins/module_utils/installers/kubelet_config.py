"""KubeletConfiguration files."""

from __future__ import annotations

import posixpath
import re
from typing import Iterator, NamedTuple

from ..snapshot import Excerpt
from ..survey import MAX_INCLUDE_DEPTH, Survey
from ..yaml_outline import each, keys, word, words

_RULES = {
    "kind": word,
    "resolvConf": word,
    "clusterDNS": words,
    "clusterDomain": word,
    "staticPodPath": word,
    "registerWithTaints": each(keys({"key": word, "value": word, "effect": word})),
}
_SPELLINGS = {
    "resolvConf": r"(kube)?resol(ver?|v)?co?n?f(ig)?(file|path)?",
    "clusterDNS": r"clusterdns(ips?|servers?)?",
    "clusterDomain": r"(cluster|dns)domain",
}


class Configs(NamedTuple):
    excerpts: list[Excerpt]
    static_pod_path: str


def meant_key(key: str) -> str:
    """The DNS setting for which this key stands, in any spelling; else ""."""
    letters = re.sub(r"[-_.]", "", key.lower())
    return next((meant for meant, pattern in _SPELLINGS.items() if re.fullmatch(pattern, letters)), "")


def read(survey: Survey, paths: list[str]) -> Configs:
    """Those of the files that exist. Each resolv.conf that they name is read too."""
    excerpts = []
    static_pod_path = ""
    for path in paths:
        if survey.content(path) is None:
            continue
        text, document = survey.yaml(path)
        near = {key.text: word for key, _ in document.entries() if meant_key(key.text)}
        excerpt = survey.excerpt(path, (text, document), keys({**near, **_RULES}))
        excerpts.append(excerpt)
        survey.digest(path)
        for key, value in document.entries() if excerpt["text"].strip() != "{}" else []:
            if meant_key(key.text) == "resolvConf" and value.value() and value.text:
                survey.resolv_file(value.text, posixpath.dirname(path))
            elif key.text == "staticPodPath":
                static_pod_path = value.text and posixpath.join(posixpath.dirname(path), value.text)
    return Configs(excerpts, static_pod_path)


def drop_ins(survey: Survey, folder: str, depth: int = 0) -> Iterator[str]:
    """The *.conf files in and below a --config-dir, in the kubelet's order. It enters no linked folder."""
    for path in survey.listdir(folder) if folder and depth < MAX_INCLUDE_DEPTH else []:
        if not survey.root.is_dir(path):
            yield from [path] if path.endswith(".conf") else []
        elif survey.root.resolve(path) == posixpath.join(survey.root.resolve(folder), posixpath.basename(path)):
            yield from drop_ins(survey, path, depth + 1)
