"""Where the command starts."""

import gc


def run() -> None:
    gc.disable()  # imports make many objects and no garbage, and they are most of a small run
    from .main import main

    gc.freeze()
    gc.enable()
    main(prog_name="noloop")


if __name__ == "__main__":
    run()
