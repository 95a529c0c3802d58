"""`python -m`, for a checkout that is not installed."""

from .main import main

if __name__ == "__main__":
    main(prog_name="noloop")
