"""Limits on input, set well above what labs bring. docs/limits.md lists them."""

FILE_BYTES = 2 << 30  # after decompression
COLUMNS = 500_000
CELLS = 200_000_000
ATTRIBUTES = 1_000
