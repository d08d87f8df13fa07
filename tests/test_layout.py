"""What the import contracts in pyproject.toml cannot see."""

import ast
import re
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


def test_a_front_writes_only_through_project_and_only_a_view_reads_the_learner():
    for at, node in nodes("cli", "web"):
        if isinstance(node, ast.Attribute):
            assert node.attr != "_file", at
            assert node.attr not in ("learner", "reading") or Path(at).parent.name == "views", at


def test_only_a_remedy_with_a_setting_names_a_command_an_option_or_a_key():
    """The page shows every cause, and any remedy that has no setting."""
    terminal = re.compile(r"`|\[[a-z]+\]|(?<!\S)--[a-z]|\w=| = ")
    for at, node in nodes("tables", "handover", "project", "web"):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Error"):
            named = {keyword.arg: keyword.value for keyword in node.keywords}
            shown = [*node.args[:1], *([] if "setting" in named else named.values())]
            parts = (part for text in shown for part in ast.walk(text))
            texts = [str(part.value) for part in parts if isinstance(part, ast.Constant)]
            assert not any(map(terminal.search, texts)), at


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
