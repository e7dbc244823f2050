"""Worlds: a state, a law and a history."""
