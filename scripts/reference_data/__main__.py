"""Rebuilds the derived tables: `python -m scripts.reference_data [TABLE ...]`, from the project's root.

Needs pip, apt-get and cargo to fetch the sources, and the `reference-data` dependency group. Every module here that
has a `build()` function is one of the choices.
"""

import argparse
import importlib
import pkgutil
from pathlib import Path


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name != "__main__"]
    modules = {name: importlib.import_module(f"{__package__}.{name}") for name in names}
    builders = {name: module.build for name, module in modules.items() if hasattr(module, "build")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(builders)}; all by default")
    chosen = parser.parse_args().tables or list(builders)
    if unknown := [name for name in chosen if name not in builders]:
        parser.error(f"unknown table {unknown[0]!r}; choose from {', '.join(builders)}")
    for name in chosen:
        builders[name]()


if __name__ == "__main__":
    main()
