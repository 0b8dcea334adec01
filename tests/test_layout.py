import ast
from pathlib import Path

import tprnet

ORDER = [
    "errors",
    "forms",
    "datasets",
    "files",
    "transducers",
    "grammar",
    "exporting",
    "tpr",
    "layers",
    "learning",
    "model",
    "analysis",
    "discovery",
    "baselines",
    "net",
    "commands",
    "cli",
]


def test_a_package_imports_only_from_those_before_it():
    root = Path(tprnet.__file__).parent
    modules = [path for path in root.rglob("*.py") if not (path.parent == root and path.stem.startswith("__"))]
    assert len(modules) > 50
    for path in modules:
        own = ORDER.index(path.relative_to(root).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tprnet."):
                assert ORDER.index(node.module.split(".")[1]) <= own, f"{path} imports {node.module}"
