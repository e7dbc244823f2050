"""Writes random laws that never fail: every divisor is nonzero, and every real is kept in bounds."""

import re

WHOLE = {"a": "uint8", "b": "uint16", "c": "int16", "d": "int32"}
# W is a whole number, R a real one, C a condition, and w and r are registers.
FORMS = {
    "W": [
        *(f"(W {sign} W)" for sign in "+-*&|^"),
        *("(W // (W | 1))", "(W % (W | 1))", "(W // K)", "(W % K)", "(W >> (W & 31))", "(W << (W & 7))", "(W >> 3)"),
        *("min(W, W)", "max(W, W, W)", "abs(W)", "(W if C else W)", "int(min(max(R, -99999.0), 99999.0))"),
        *("sum(n.w for n in old.neighbours)", "sum(n.w * p for p, n in enumerate(old.neighbours) if n.w > W)"),
        *("max([n.w for n in old.neighbours[::2]])", "old.neighbours[W % DEGREE].w", "(W, W, W)[W % 3]"),
        *("PORTS[W % DEGREE][1]", "sum(n.outside for n in old.neighbours)", "clip(W, W)", "int(C)"),
    ],
    "R": [
        *(
            "(R + R)",
            "(R - R)",
            "(R * 0.37)",
            "(R / (1.0 + abs(R)))",
            "sqrt(abs(R))",
            "float(W % 1000)",
            "(W % 99 / 7)",
        ),
        *(
            "(R if C else R)",
            "min(R, R)",
            "(R % 0.1)",
            "(R % -7)",
            "(R // 0.7)",
            "max((n.r for n in old.neighbours if n.w > W), default=R)",
            "sum(n.r for n in old.neighbours)",
            "old.neighbours[W % DEGREE].r",
        ),
    ],
    "C": [
        *("(W < W)", "(W == W)", "(W <= W < W)", "(R > R)", "(C and C)", "(C or C)", "(not C)"),
        *("any(n.w > W for n in old.neighbours)", "all(n.w != old.w for n in old.neighbours[:3])"),
    ],
}
LEAVES = {
    "W": ["old.w", "old.w", "old.w", "new.w", "old.neighbours[-1].w", "K", "-K", "gain", "tick", "old.x", "old.z"],
    "R": ["old.r", "new.r", "old.neighbours[1].r", "0.25", "rate"],
    "C": ["(old.w > K)", "flag", "(old.w & 1 == 0)"],
}
STATEMENTS = [
    *["new.w = W"] * 4,
    "new.r = min(max(R, -1000.0), 1000.0)",
    "if C:\n    new.w = W\nelif C:\n    new.w = W\nelse:\n    tally('other', W & 255)",
    "total = W\nfor n in old.neighbours:\n    if n.w > total:\n        total = total - n.w\nnew.w = total",
    "if C and C:\n    return",
]
HEAD = """
gain = setting(3, -5, 300, "")
rate = setting(0.3, 0, 1, "")
flag = setting(True, "")

def clip(value, limit):
    if value > limit:
        return limit
    return value + 1

@reading
def summed(node):
    return SUMMED

@derived
def contrast(node):
    return node.e - node.neighbours[2].e
"""


def random_law(random, keeps_vacuum):
    def pick(options):
        return options[random.integers(len(options))]

    def expanded(form, depth):
        def part(match):
            if match[0] in FORMS:
                return expanded(pick((FORMS if depth > 0 and random.random() < 0.8 else LEAVES)[match[0]]), depth - 1)
            return str(pick({"w": [*WHOLE], "r": ["e"], "K": [1, 2, 3, 7, 16, 255, 1000, 40_000]}[match[0]]))

        return re.sub(r"\b[WRCKwr]\b", part, form)

    vacuum = {name: random.integers(3) for name in WHOLE}
    text = "".join(f"{name}: {dtype} = {vacuum[name]}\n" for name, dtype in WHOLE.items()) + "e: float32 = 0.5\n"
    # The first is zero in vacuum and needs no neighbours, so the last stage takes it.
    text += HEAD.replace("SUMMED", pick([f"node.d - {vacuum['d']}", "node.d + node.neighbours[0].a"]))
    for number in range(random.integers(1, 3)):
        body = "\n".join(expanded(pick(STATEMENTS), 3) for _ in range(5))
        if keeps_vacuum:
            body = f"if old.a == {vacuum['a']} and old.neighbours[{number}].b == {vacuum['b']}:\n    return\n{body}"
        text += f"\n@stage\ndef stage_{number}(old, new):\n    " + body.replace("\n", "\n    ") + "\n"
    return text
