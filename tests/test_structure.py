"""The shape of the source tree. The layers themselves are contracts in pyproject.toml."""

import ast
from collections import Counter, defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

from likeline.stats.noise.registry import noise_choices

APP = Path(__file__).parents[1] / "app"
TREES = {
    ".".join(path.relative_to(APP).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
    for path in sorted(APP.glob("likeline/**/*.py"))
}


def imports(node):
    """Wherever they stand, in functions too, except those that only the type checker follows."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def circle(trees):
    try:
        TopologicalSorter({name: set(imports(tree)) & set(trees) for name, tree in trees.items()}).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def noise_tests(tree):
    """The comparisons with a noise's name, and the isinstance calls with its class."""
    words = {word for one in noise_choices() for word in (one.family, one.title, type(one).__name__)}
    words |= {"GAUSSIAN", "LAPLACE", "CAUCHY"}
    for node in ast.walk(tree):
        asks_class = isinstance(node, ast.Call) and ast.unparse(node.func) in ("isinstance", "issubclass")
        if asks_class or isinstance(node, ast.Compare | ast.MatchValue | ast.MatchClass):
            asked = node.args[1] if asks_class else node
            leaves = (vars(leaf).get(key) for leaf in ast.walk(asked) for key in ("id", "attr", "value"))
            if words & {leaf for leaf in leaves if isinstance(leaf, str)}:
                yield ast.unparse(node)


def test_no_import_runs_in_a_circle():
    assert circle(TREES) is None
    assert circle({"a": ast.parse("import b"), "b": ast.parse("def f():\n  from a import g")})


def test_no_folder_has_more_than_16_modules():
    sizes = Counter(name.rpartition(".")[0] for name in TREES if not name.endswith("__init__"))
    assert len(sizes) > 30
    assert {folder: size for folder, size in sizes.items() if size > 16} == {}


def test_no_class_name_is_used_twice():
    homes = defaultdict(list)
    for module, tree in TREES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(module)
    assert homes["Fit"] == ["likeline.stats.fitting.result"]
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_only_the_noise_folder_asks_which_noise_it_is():
    outside = {name: tree for name, tree in TREES.items() if not name.startswith("likeline.stats.noise.")}
    assert [(name, test) for name, tree in outside.items() for test in noise_tests(tree)] == []


@pytest.mark.parametrize(
    "source", ["isinstance(n, StudentT)", "n.family in ('huber', 'x')", "n is registry.GAUSSIAN"]
)
def test_a_test_of_a_concrete_noise_is_noticed(source):
    assert list(noise_tests(ast.parse(source))) == [source]
