"""The automaton: a world that is nothing but a law that a user wrote."""
