"""Twelve lists from grammars, dictionaries and corpora. The data are not part of this project."""

from benchmarks import lists


def main(arguments: list[str] | None = None) -> None:
    lists.main("fieldwork", ("tprnet",), __doc__, arguments)


if __name__ == "__main__":
    main()
