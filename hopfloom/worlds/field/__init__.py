"""The field: quanta that flow along their nodes' spins, on three lattices. docs/field.md states its law."""
