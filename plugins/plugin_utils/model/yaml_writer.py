"""Write YAML for people to review: keys in their order, no aliases, and text of several lines as a block."""

import re
from typing import Any

import yaml

_TEMPLATE = re.compile(r"\{[{%#]|^#jinja2:")


class _Dumper(yaml.SafeDumper):
    marks_templates = False

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        tag = "!unsafe" if self.marks_templates and _TEMPLATE.search(text) else "tag:yaml.org,2002:str"
        return self.represent_scalar(tag, text, "|" if "\n" in text else None)


class _VariablesDumper(_Dumper):
    marks_templates = True


_Dumper.add_representer(str, _Dumper.represent_text)


def dump(value: Any, dumper: type[_Dumper] = _Dumper) -> str:
    return yaml.dump(value, Dumper=dumper, sort_keys=False, allow_unicode=True, width=4096)


def dump_variables(value: Any) -> str:
    """For Ansible, which would otherwise evaluate text that looks like a template."""
    return dump(value, _VariablesDumper)
