"""`python -m tests.lab` says whether this machine can run a lab."""

import sys

from tests.lab.network import require_namespaces
from tests.lab.tools import LabError

try:
    require_namespaces()
except LabError as error:
    sys.exit(f"error: {error}")
