"""A second opinion on the law compiler: Python itself runs a test's law, one node at a time, in 32-bit arithmetic."""

import ast
import functools
import operator
from types import SimpleNamespace

import numpy as np

OPERATORS = {
    **{"Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "FloorDiv": operator.floordiv},
    **{"Mod": operator.mod, "BitAnd": operator.and_, "BitOr": operator.or_, "BitXor": operator.xor},
    **{"LShift": operator.lshift, "RShift": operator.rshift, "Div": lambda a, b: np.float32(a) / np.float32(b)},
}


def in_32_bits(value):
    return value if isinstance(value, np.float32) else (int(value) + 2**31) % 2**32 - 2**31


def operate(name, a, b):
    a, b = (int(value) if isinstance(value, bool | np.bool_) else value for value in (a, b))
    return a + b if isinstance(a, tuple) else in_32_bits(OPERATORS[name](a, b))


class Narrowed(ast.NodeTransformer):
    def visit_BinOp(self, node):
        arguments = [ast.Constant(type(node.op).__name__), self.visit(node.left), self.visit(node.right)]
        return ast.Call(ast.Name("operate", ast.Load()), arguments, [])

    def visit_Constant(self, node):
        return ast.Call(ast.Name("float", ast.Load()), [node], []) if isinstance(node.value, float) else node


class New:
    def __init__(self, values, types):
        vars(self).update(values, _types=types)

    def __setattr__(self, name, value):
        if (dtype := self._types[name]) is not np.float32:
            value = min(max(int(value), np.iinfo(dtype).min), np.iinfo(dtype).max)
        vars(self)[name] = np.float32(value) if dtype is np.float32 else value


class PlainLaw:
    """One tick on from the world's present state. Nodes are worked out only when they are asked for."""

    def __init__(self, text, world):
        self.grid, self.stages, self.tallies = world.grid, [], {}
        self.start = {name: world.read(name, None) for name in world.registers}
        self.names = {
            **{name: getattr(np, name) for name in ("uint8", "uint16", "int16", "int32", "float32")},
            **{"operate": operate, "float": np.float32, "sqrt": lambda x: np.sqrt(np.float32(x))},
            **{"stage": self.stages.append, "reading": lambda f: f, "derived": lambda f: f, "tally": self.tally},
            "sum": lambda items: functools.reduce(functools.partial(operate, "Add"), items, 0),
            "abs": lambda x: in_32_bits(abs(x)),
            "setting": lambda default, *_: default,
            "tick": world.tick,
            "DEGREE": len(world.grid.ports),
            "PORTS": tuple(map(tuple, world.grid.ports.tolist())),
        }
        exec(compile(ast.fix_missing_locations(Narrowed().visit(ast.parse(text))), "law", "exec"), self.names)
        self.types = self.names["__annotations__"]
        self.after = functools.cache(self.after)

    def tally(self, name, amount):
        self.tallies[name] = self.tallies.get(name, 0) + int(amount)

    def after(self, stages, node):
        if not stages:
            return {name: v[node] if v.dtype.kind == "f" else int(v[node]) for name, v in self.start.items()}
        new = New(self.after(stages - 1, node), self.types)
        self.stages[stages - 1](self.node(stages - 1, node), new)
        return {name: getattr(new, name) for name in self.types}

    def node(self, stages, node):
        grid, own, neighbours = self.grid, self.after(stages, node), []
        site = grid.sites(np.array(node))
        for there in site + grid.ports:
            if outside := grid.boundary != "periodic" and not ((there >= 0) & (there < grid.size)).all():
                values = own if grid.boundary == "wall" else {name: self.names[name] for name in self.types}
            else:
                values = self.after(stages, int(grid.nodes(there[None] % grid.size)[0]))
            neighbours.append(SimpleNamespace(**values, outside=outside))
        return SimpleNamespace(
            **own, **dict(zip("xyz", [*site.tolist(), 0], strict=False)), neighbours=tuple(neighbours)
        )

    def registers(self, nodes):
        results = [self.after(len(self.stages), int(node)) for node in nodes]
        return {name: np.array([result[name] for result in results], dtype) for name, dtype in self.types.items()}

    def quantity(self, name, nodes):
        return [self.names[name](self.node(len(self.stages), int(node))) for node in nodes]
