import sys

from tests.differential.command import main
from tests.lab.tools import LabError

if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as failure:
        sys.exit(f"error: {failure}")
