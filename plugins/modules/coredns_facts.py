#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Describe a Corefile."""

from __future__ import annotations

DOCUMENTATION = r"""
module: coredns_facts
short_description: Read a Corefile's server blocks, forwards and upstreams
version_added: 0.1.0
description:
  - Parses a Corefile as CoreDNS does, with its snippets, imported files and placeholders.
  - Reads the imported files, and the resolv.conf files that C(forward) names, from the host. A pod has its own
    C(/etc/resolv.conf), which is a copy of the kubelet's C(resolvConf) file and may differ from the host's.
  - Returns the arguments of C(forward) and C(bind) only, since those of other plugins may be secrets.
  - Fails, with the line, on a syntax error.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  path:
    description:
      - The Corefile's absolute path on the host. Relative imports start from its folder.
      - Give either this or O(content).
    type: path
  content:
    description:
      - The Corefile's text, such as the C(Corefile) key of the ConfigMap. It is kept out of logs.
      - Relative imports start from C(/etc/coredns).
    type: str
  root:
    description: A folder to treat as the host's C(/). No link leads out of it.
    type: path
  env:
    description: Values for the placeholders C({$NAME}) and C({%NAME%}). Others stay as they are written.
    type: dict
    default: {}
attributes:
  check_mode:
    description: Only reads.
    support: full
  facts:
    description: Sets the fact C(coredns).
    support: full
"""

EXAMPLES = r"""
- name: Read the Corefile of a CoreDNS that runs on the host
  noloop.dns.coredns_facts:
    path: /etc/coredns/Corefile

- name: Check that it doesn't ask systemd-resolved's stub
  ansible.builtin.assert:
    that: "'127.0.0.53' not in ansible_facts.coredns.upstreams"
"""

RETURN = r"""
ansible_facts:
  description: The facts that the module sets.
  returned: success
  type: complex
  contains:
    coredns:
      description: The Corefile.
      type: dict
      contains:
        servers:
          description:
            - The server blocks, each with C(keys), C(zones), C(ports), C(bind), the names of its C(plugins),
              its C(line), and the imported C(file) that holds it, if any.
          type: list
          elements: dict
        forwards:
          description: The forwards, as P(noloop.dns.corefile_forwards#filter) gives them.
          type: list
          elements: dict
        upstreams:
          description: Every upstream once, as written. A file's name servers stand in its place.
          type: list
          elements: str
          sample: [192.0.2.53, "tls://198.51.100.53"]
        unread_files:
          description: Files that a forward names, and that can't be read on this host.
          type: list
          elements: str
        unresolved_imports:
          description: Imports that match no snippet and no file.
          type: list
          elements: str
"""

import posixpath

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.formats.corefile.lexer import CorefileError
from ..module_utils.formats.corefile.parser import CONFIG_DIR
from ..module_utils.node.corefiles import read_corefile
from ..module_utils.node.root import FileError, Root


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "path": {"type": "path"},
            "content": {"type": "str", "no_log": True},
            "root": {"type": "path"},
            "env": {"type": "dict", "default": {}},
        },
        mutually_exclusive=[("path", "content")],
        required_one_of=[("path", "content")],
        supports_check_mode=True,
    )
    path, content = module.params["path"], module.params["content"]
    if content is None and not posixpath.isabs(path or ""):
        module.fail_json(msg=f"path must be absolute, not {path!r}")
    env = {name: str(value) for name, value in module.params["env"].items()}
    try:
        root = Root(module.params["root"] or "")
        text, directory = (root.read_text(path), posixpath.dirname(path)) if content is None else (content, CONFIG_DIR)
        facts = read_corefile(root, text, directory, env)
    except CorefileError as error:
        module.fail_json(msg=f"{path or 'The Corefile'}, {error}", line=error.line)
    except FileError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, ansible_facts={"coredns": facts})


if __name__ == "__main__":
    main()
