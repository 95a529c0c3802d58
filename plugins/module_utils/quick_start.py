"""Make a module start sooner. Import it before the rest.

Ansible sends a module as a zip of sources, and Python compiles each of them twice: once to find it, and once to run
it. That costs more than reading the node. Outside such a zip, importing this does nothing.
"""

from __future__ import annotations

import functools
import gc
import zipimport

if isinstance(globals().get("__loader__"), zipimport.zipimporter):
    gc.freeze()  # what Ansible has imported by now stays to the end
    if hasattr(zipimport, "_compile_source"):  # private: a Python without it just starts as slowly as before
        zipimport._compile_source = functools.lru_cache(maxsize=1)(zipimport._compile_source)
