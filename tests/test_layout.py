"""What the import contracts in pyproject.toml cannot see."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import monograde

ROOT = Path(monograde.__file__).parent


def nodes(*folders):
    for folder in folders:
        for path in sorted((ROOT / folder).rglob("*.py")):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                yield f"{path.relative_to(ROOT)}:{getattr(node, 'lineno', 0)}", node


def test_no_front_reaches_past_project():
    inside = {"learner", "_cache", "_now"}
    found = [
        at for at, n in nodes("cli", "web") if isinstance(n, ast.Attribute) and n.attr in inside
    ]
    assert found == []


def test_no_module_imports_itself_by_way_of_others():
    graph = grimp.build_graph("monograde", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_below_the_fronts_a_class_name_has_one_meaning():
    """`shapes.py` apart, which gives some of the learner's results again as dictionaries."""
    places = defaultdict(list)
    for at, node in nodes("order", "tables", "models", "learning", "handover", "project"):
        if isinstance(node, ast.ClassDef) and node.name[0] != "_" and "shapes.py" not in at:
            places[node.name].append(at)
    assert {name: at for name, at in places.items() if len(at) > 1} == {}
