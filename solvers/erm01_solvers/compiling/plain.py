"""Run a kernel as plain Python, with the arithmetic of compiled code.

Python and numpy would sum `0.0 + float32` in single precision, and two uint8 in eight bits, which would
void the bounds. So each function's source is rewritten to use `arithmetic` wherever they could differ.
"""

import ast
import inspect
import operator
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from . import arithmetic

_ALWAYS = (ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.LShift, ast.RShift)  # Python's ints differ here
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
}
_look: list[Callable[[], None]] = [lambda: None]


def run_plain(kernel: Any, arguments: tuple, look: Callable[[], None]) -> Any:
    """`look` is called before each loop. After any exception the arguments are as they were."""
    before, _look[0] = [(array, array.tobytes()) for array in _arrays(arguments)], look
    try:
        with np.errstate(all="ignore"):
            return _boxed(_twin(kernel)(*arguments))
    except BaseException:
        for array, data in before:
            if array.tobytes() != data:
                array[...] = np.frombuffer(data, array.dtype).reshape(array.shape)
        raise


def size_of(arguments: tuple) -> int:
    return sum(array.nbytes for array in _arrays(arguments))


def _arrays(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, tuple):
        for item in value:
            yield from _arrays(item)
    elif isinstance(value, np.ndarray):
        yield value


def _boxed(value: Any) -> Any:
    """Compiled code returns Python's own numbers."""
    if type(value) is tuple:
        return tuple(map(_boxed, value))
    return value.item() if isinstance(value, np.number | np.bool_) else value


@cache
def _twin(compiled: Any) -> Callable[..., Any]:
    function = compiled.py_func
    file, rewriter = function.__code__.co_filename, _Rewriter(function.__globals__)
    (definition,) = ast.parse(
        "\n" * (function.__code__.co_firstlineno - 1) + inspect.getsource(function)
    ).body
    assert isinstance(definition, ast.FunctionDef)
    definition.decorator_list, definition.returns = [], None
    for argument in definition.args.args:
        argument.annotation = None
    module = ast.fix_missing_locations(ast.Module([rewriter.visit(definition)], []))
    names = function.__globals__ | _HELPERS
    for name in function.__code__.co_names:
        if hasattr(callee := names.get(name), "py_func"):
            names[name] = _on_first_call(callee, names, name)
    exec(compile(module, file, "exec"), names)
    return names[definition.name]


def _on_first_call(callee: Any, names: dict[str, Any], name: str) -> Callable[..., Any]:
    """Many subroutines are never reached, and need no rewriting."""

    def call(*arguments: Any, **named: Any) -> Any:
        names[name] = _twin(callee)
        return names[name](*arguments, **named)

    return call


_HELPERS: dict[str, Any] = {
    **{f"_op_{name}": getattr(operator, name) for name in _OPERATORS.values()},
    "_binary": arithmetic.binary,
    "_unary": arithmetic.unary,
    "_WIDE": arithmetic.WIDE,
    "_type": type,
    "_single": np.float32,
    "_double": float,
    "_RECORDS": {np.void, np.record},
    "_field": np.void.__getitem__,
    "_look": _look,
    "_array": np.ndarray,
    "min": arithmetic.least,
    "max": arithmetic.greatest,
}


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(_name(name), list(arguments), [])


def _has_type(value: ast.expr, relation: ast.cmpop, name: str) -> ast.Compare:
    return ast.Compare(_call("_type", value), [relation], [_name(name)])


class _Rewriter(ast.NodeTransformer):
    """The usual case is tested in line, since a call for each operation would take far longer."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names, self._numbers = names, count()

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return self._operation(self.visit(node.left), node.op, self.visit(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not) or isinstance(node.operand, ast.Constant):
            return self.generic_visit(node)
        return _call("_unary", _name(f"_op_{_OPERATORS[type(node.op)]}"), self.visit(node.operand))

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """numpy would round a Python float to single precision, to compare it with a float32."""
        left, *others = (self._in_double(self.visit(side)) for side in (node.left, *node.comparators))
        return ast.Compare(left, node.ops, others)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Compiled code reads a record's fields as attributes, and can assign to no other attribute."""
        if isinstance(node.value, ast.Name) and inspect.ismodule(self._names.get(node.value.id)):
            return node
        owner, name = self.visit(node.value), ast.Constant(node.attr)
        if isinstance(node.ctx, ast.Store):
            return ast.Subscript(owner, name, node.ctx)
        first, again = self._kept(owner)
        usual = ast.Attribute(again, node.attr, node.ctx)
        return ast.IfExp(_has_type(first, ast.In(), "_RECORDS"), _call("_field", again, name), usual)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        """As `target = target + value`, with the target's parts evaluated once. An array changes in place."""
        steps: list[ast.stmt] = []

        def once(part: ast.expr) -> ast.expr:
            if isinstance(part, ast.Slice | ast.Tuple):
                return part if isinstance(part, ast.Slice) else ast.Tuple([*map(once, part.elts)], ast.Load())
            first, again = self._kept(self.visit(part))
            steps.append(ast.Expr(first))
            return again

        target: Any = node.target
        if isinstance(target, ast.Name):
            current: ast.expr = _name(target.id)
        elif isinstance(target, ast.Attribute):
            target.value = once(target.value)
            current, target = ast.Attribute(target.value, target.attr, ast.Load()), self.visit(target)
        else:
            target.value, target.slice = once(target.value), once(target.slice)
            current = ast.Subscript(target.value, target.slice, ast.Load())
        current, value = once(current), once(node.value)
        scalar = ast.Assign([target], self._operation(current, node.op, value))
        in_place = ast.AugAssign(target, node.op, value)
        return [*steps, ast.If(_has_type(current, ast.Is(), "_array"), [in_place], [scalar])]

    def visit_For(self, node: ast.For) -> Any:
        return [self._look(), self.generic_visit(node)]

    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, self._look())
        return node

    def _operation(self, left: ast.expr, op: ast.operator, right: ast.expr) -> ast.expr:
        function = _name(f"_op_{_OPERATORS[type(op)]}")
        if isinstance(op, _ALWAYS):
            return _call("_binary", function, left, right)
        (left, a), (right, b) = self._kept(left), self._kept(right)
        tests = [_has_type(side, ast.In(), "_WIDE") for side in (left, right)]
        are_wide = ast.BinOp(tests[0], ast.BitAnd(), tests[1])
        return ast.IfExp(are_wide, ast.BinOp(a, op, b), _call("_binary", function, a, b))

    def _in_double(self, value: ast.expr) -> ast.expr:
        if isinstance(value, ast.Constant):
            return value
        first, again = self._kept(value)
        return ast.IfExp(_has_type(first, ast.Is(), "_single"), _call("_double", again), again)

    def _kept(self, value: ast.expr) -> tuple[ast.expr, ast.expr]:
        """An expression that evaluates the value, and one that then gives it again."""
        if isinstance(value, ast.Name | ast.Constant):
            return value, value
        name = f"_kept_{next(self._numbers)}"
        return ast.NamedExpr(ast.Name(name, ast.Store()), value), _name(name)

    @staticmethod
    def _look() -> ast.stmt:
        return ast.Expr(ast.Call(ast.Subscript(_name("_look"), ast.Constant(0), ast.Load()), [], []))
