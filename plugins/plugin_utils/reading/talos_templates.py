"""Talos's machine configurations as Jinja or Terraform templates. What is left to the template counts as open."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from ..model.documents import load_all
from ..model.errors import InvalidInput
from ..model.messages import message
from ..model.objects import KubeObject
from .other_files import RENDER, Gap
from .talos_files import machine_configs

_NAME = re.compile(r".*\.ya?ml\.(j2|tftpl)")
_STATEMENT = re.compile(r"[ \t]*(?:#?\{%-?|%\{~?|#%)\s*(\w+).*")
_EXPRESSION = re.compile(r"\{\{.*?\}\}|#\{.*?\}#|\$\{.*?\}")
_SETTINGS = re.compile(r"nameservers|hostDNS|clusterDNS|dnsDomain|serviceSubnets|coreDNS")
_OPEN = "$open"


def is_talos_template(path: str) -> bool:
    file = PurePath(path)
    return bool(_NAME.fullmatch(file.name)) and any("talos" in name.lower() for name in file.parts[-5:])


def from_template(text: str, path: str) -> tuple[list[KubeObject], list[Gap]]:
    plain = "\n".join(_without_marks(text))
    try:
        configs = machine_configs(load_all(plain, path), plain, path)
    except InvalidInput:
        configs = []
    return list(configs), [] if configs else [Gap(message("manifests.template"), RENDER, bool(_SETTINGS.search(text)))]


def _without_marks(text: str) -> Iterator[str]:
    """Line for line. Of a condition, the first branch is taken."""
    skipping: list[bool] = []  # for each open condition
    for line in text.splitlines():
        word = statement[1] if (statement := _STATEMENT.fullmatch(line)) else ""
        if word == "if" and "endif" not in line:
            skipping.append(False)
        elif word in ("else", "elif") and skipping:
            skipping[-1] = True
        elif word == "endif" and skipping:
            skipping.pop()
        filled = _EXPRESSION.sub(_OPEN, line)
        yield "" if word or any(skipping) or filled.strip() == _OPEN else filled
