"""The names by which `similar` reads identifiers."""

from payoff.tables.labels import identifier_keys, read_identifiers

__all__ = ["identifier_keys", "read_identifiers"]
