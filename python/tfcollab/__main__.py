"""The program: what it needs of the process, and then the command line."""

from ._base.memory import reserve_no_addresses


def start() -> None:
    reserve_no_addresses()
    from .cli import main

    main(prog_name="tfcollab")


if __name__ == "__main__":
    start()
