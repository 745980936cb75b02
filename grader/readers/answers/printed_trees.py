"""Decision trees as Weka, R's rpart and scikit-learn's `export_text` print them."""

import re
from dataclasses import dataclass, field
from typing import Literal

from grader.model.errors import Unreadable
from grader.readers.answers.figures import Printed, printed

Tool = Literal["id3", "j48", "rpart", "scikit-learn"]

_LONGEST_LINE, _DEEPEST = 4000, 200
_TEST = re.compile(r"(.+?)\s*(<=|>=|≤|≥|<|>|==?)\s*(.+)")
_SPACED_TEST = re.compile(r"(.+?) (<=|>=|<|>|=) +(.+)")  # a name may hold the sign itself
_RPART_NODE = re.compile(r"\s*(\d{1,12})\) (.*?[^<\s]) (\d+) [\d.e+]+ (.+?) \([-\d.e+ ]+\) ?\*?")
_SKLEARN_NODE = re.compile(r"([|\s]*)\|-+ (.+)")
_SKLEARN_LEAF = re.compile(r"(?:weights: \[.*\] )?class: (.+)")
_WEKA_LINE = re.compile(r"([|│\s]*)(.+)")
_WEKA_COUNTS = re.compile(r"\s\([\d.]+(?:/[\d.]+)?\)$")
_WEKA_TITLE = re.compile(r"^(?:Id3|J48 (?:un)?pruned tree)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Test:
    field: str
    sign: str  # one of < <= > >= =
    value: str

    @property
    def number(self) -> Printed | None:
        return printed(self.value)

    def __str__(self) -> str:
        return f"{self.field} {self.sign} {self.value}"


@dataclass
class Node:
    """A leaf has a `label`. A node with neither label nor children was left out of the print."""

    test: Test | None = None
    label: str | None = None
    children: list["Node"] = field(default_factory=list)


@dataclass(frozen=True)
class PrintedTree:
    root: Node
    tool: Tool
    text: str


def read_tree(text: str) -> PrintedTree:
    """The first tree in the text, which may hold the rest of a tool's output too."""
    start = _WEKA_TITLE.search(text)
    lines = [
        line.replace("\xa0", " ").removeprefix("## ").rstrip()  # knitr marks output with ##
        for line in text[start.end() if start else 0 :].splitlines()
        if line.strip() and len(line) <= _LONGEST_LINE
    ]
    for reader in (_rpart, _scikit_learn, _weka):
        if tree := reader(lines):
            return tree
    raise Unreadable("no tree is printed in it as Weka, rpart or scikit-learn print one")


def _rpart(lines: list[str]) -> PrintedTree | None:
    nodes: dict[int, Node] = {}
    kept = []
    for line in lines:
        if not (found := _RPART_NODE.fullmatch(" ".join(line.split()))):
            continue
        number = int(found[1])
        if number == 1 and nodes:
            break
        node = nodes[number] = Node(None if number == 1 else _test(found[2]), found[4])
        if number != 1:
            if number // 2 not in nodes or node.test is None:
                raise Unreadable(f"node {number} of the tree does not follow from the lines above")
            nodes[number // 2].children.append(node)
            nodes[number // 2].label = None
        kept.append(line.rpartition(" (")[0])  # without the shares of the classes
    return PrintedTree(nodes[1], "rpart", "\n".join(kept)) if nodes else None


def _scikit_learn(lines: list[str]) -> PrintedTree | None:
    path = [Node()]
    kept: list[str] = []
    for line in lines:
        if not (found := _SKLEARN_NODE.fullmatch(line)):
            if kept:
                break
            continue
        depth = found[1].count("|")
        if leaf := _SKLEARN_LEAF.fullmatch(found[2]):
            _parent(path, depth).label = leaf[1]
        elif not found[2].startswith("truncated branch"):
            _attach(path, depth, Node(_test(found[2])))
        kept.append(line)
    return PrintedTree(path[0], "scikit-learn", "\n".join(kept)) if kept else None


def _weka(lines: list[str]) -> PrintedTree | None:
    """Weka's layout, or the same typed by hand with indents in place of the bars."""
    path, counted = [Node()], False
    kept: list[str] = []
    indents: list[int] = []
    for line in lines:
        found = _WEKA_LINE.fullmatch(line.expandtabs(4))
        assert found is not None
        body, counts = _WEKA_COUNTS.subn("", found[2])
        condition, colon, label = body.rpartition(": ")
        if colon and not condition and not kept:  # the whole tree is one leaf
            return PrintedTree(Node(label=label), "j48" if counts else "id3", line)
        test = None if body.startswith("==") else _test(condition if colon else body)
        if test is None:
            if any(child.label or child.children for child in path[0].children):
                break
            path, kept, indents = [Node()], [], []  # what came before was only a heading
            continue
        if kept and not (path[-1].label or len(found[1]) > indents[-1]) and len(kept) == 1:
            path, kept, indents = [Node()], [], []  # a line such as `rows = 14` above the tree
        indents = [indent for indent in indents if indent < len(found[1])]
        _attach(path, len(indents), Node(test, label.strip() if colon else None))
        indents.append(len(found[1]))
        kept.append(line)
        counted |= bool(counts)
    if len(path[0].children) < 2:
        return None
    return PrintedTree(path[0], "j48" if counted else "id3", "\n".join(kept))


def _test(text: str) -> Test | None:
    found = _SPACED_TEST.fullmatch(text) or _TEST.fullmatch(text)
    if found is None:
        return None
    return Test(found[1], {"≤": "<=", "≥": ">=", "==": "="}.get(found[2], found[2]), found[3])


def _parent(path: list[Node], depth: int) -> Node:
    if depth >= min(len(path), _DEEPEST):
        raise Unreadable(f"the tree's indentation skips a level, or is over {_DEEPEST} deep")
    return path[depth]


def _attach(path: list[Node], depth: int, node: Node) -> None:
    if node.test is None:
        raise Unreadable("a line of the tree is neither a test nor a class")
    _parent(path, depth).children.append(node)
    path[depth + 1 :] = [node]
