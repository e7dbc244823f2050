"""The actions on a gas."""
