"""A package outside hopfloom that adds a kind of world and an action, through its entry points."""
