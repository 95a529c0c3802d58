"""Compile each text once in a test session. Python 3.8 and later run this as they start.

Ansible sends a module as a zip of sources and loads a collection without bytecode, so compiling takes most of a short
run's time. The key is the text itself, so no run can get stale code.
"""

import _imp
import gc
import marshal
import os
import sys
import zipimport

FOLDER = os.path.join(os.path.dirname(os.path.realpath(__file__)), "bytecode")


def compile_once(source, filename, mode, **options):
    import hashlib

    digest = hashlib.sha256(source if isinstance(source, bytes) else source.encode()).hexdigest()
    path = os.path.join(FOLDER, f"{digest}.{sys.hexversion}.{sys.flags.optimize}")
    if os.path.exists(path):
        with open(path, "rb") as file:
            code = marshal.loads(file.read())
        _imp._fix_co_filename(code, filename)
        return code
    code = compile(source, filename, mode, **options)
    if os.access(FOLDER, os.W_OK):
        draft = f"{path}.{os.urandom(8).hex()}"
        with open(draft, "wb") as file:
            marshal.dump(code, file)
        os.replace(draft, path)
    return code


zipimport.compile = compile_once
gc.set_threshold(50_000)  # imports make many objects and little garbage
