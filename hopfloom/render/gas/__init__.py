"""Pictures of a gas."""
