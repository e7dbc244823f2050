"""The actions that suit any kind of world."""
