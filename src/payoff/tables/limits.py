"""How large an input may be. Past these, reading refuses at once."""

MAX_UNPACKED_BYTES = 8 * 2**30
MAX_COLUMNS = 20_000
MAX_CELL_CHARACTERS = 10_000_000
