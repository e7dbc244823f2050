"""The gas: a D3Q19 integer lattice gas with light. docs/gas.md states its law, and native/gas/ runs it."""
