"""Write YAML for people to review: keys in their order, no aliases, and text of several lines as a block."""

import re
from typing import Any

import yaml

_TEMPLATE = re.compile(r"\{[{%#]|^#jinja2:")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def tag_for(self, text: str) -> str:
        return "tag:yaml.org,2002:str"

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar(self.tag_for(text), text, "|" if "\n" in text else None)


class _VariablesDumper(_Dumper):
    def tag_for(self, text: str) -> str:
        return "!unsafe" if _TEMPLATE.search(text) else super().tag_for(text)


_Dumper.add_representer(str, _Dumper.represent_text)


def dump(value: Any) -> str:
    return _dump(value, _Dumper)


def dump_variables(value: Any) -> str:
    """For Ansible, which would otherwise evaluate text that looks like a template."""
    return _dump(value, _VariablesDumper)


def _dump(value: Any, dumper: type[_Dumper]) -> str:
    return yaml.dump(value, Dumper=dumper, sort_keys=False, allow_unicode=True, width=4096)
