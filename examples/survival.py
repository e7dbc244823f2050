"""How much of the hopfion survives a hit? A map over the projectile's density and radius.

    python examples/survival.py [SIDE]

It smashes the hopfion SIDE × SIDE times (20 × 20 by default), and writes survival.csv and survival.png. Stop it at any
time: the next start goes on from the rows that are there.
"""

import sys

import numpy as np

import hopfloom as hl

side = int(sys.argv[1]) if len(sys.argv) > 1 else 20

# A key names an action of the scene and one of its fields. Every combination is a run of the scene's 300 ticks.
vary = {
    "throw.quanta": np.linspace(10, 200, side).round().astype(int),  # on each node of the ball
    "throw.radius": np.linspace(1, 5.75, side).round(2),
}
table = hl.sweep("smash", vary, "survival.csv", plot="strands")

# The table is a pandas frame. The ledger knows each ball's mass: it is what was injected beyond the hopfion's own.
table["mass"] = table["injected"] - hl.open("hopfion").ledger.injected
print("Strands left of 24, by radius (down) and quanta a node (across):")
print(table.pivot_table("strands", index="throw.radius", columns="throw.quanta").astype(int).to_string())

print("\nRank correlation with the strands left:")
print(table[[*vary, "mass"]].corrwith(table["strands"], method="spearman").round(2).to_string())

# The law is exact, so any row can be had again as a world, to look at with hl.show or to keep.
worst = table.sort_values(["strands", "mass"]).iloc[0]
world = hl.open("smash", {key: worst[key] for key in vary})
world.seek(world.notes.ticks)
assert world.digest() == worst["digest"]
hl.save(world, "worst.hopf")
print(f"\nThe lightest ball that leaves only {worst['strands']} has a mass of {worst['mass']:,}. It is in worst.hopf.")
