"""The largest table that is read."""

_MOST_BYTES = 4 * 2**30
_MOST_COLUMNS = 100_000


def check_size(size: int) -> None:
    """Refuse a file, or a workbook's unpacked parts, of too many bytes."""
    if size > _MOST_BYTES:
        raise ValueError(
            f"a table must be at most {_MOST_BYTES >> 30} GiB; got {size / 2**30:.1f} GiB"
        )


def check_width(columns: int) -> None:
    """Refuse a line of too many cells."""
    if columns > _MOST_COLUMNS:
        raise ValueError(
            f"a table must have at most {_MOST_COLUMNS:,} columns; got {columns:,}. "
            "Write each series down a column, not along a line"
        )
