"""The actions on a field."""
