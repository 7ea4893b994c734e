"""The program: what it needs of the process, and then the command line."""

import gc

from ._base.memory import reserve_no_addresses


def start() -> None:
    reserve_no_addresses()
    # Imports make many objects that last, and each collection would go through them again.
    gc.set_threshold(100_000)
    from .cli import main

    try:
        main(prog_name="tfcollab")
    finally:
        gc.freeze()  # Python would collect once more on its way out.


if __name__ == "__main__":
    start()
