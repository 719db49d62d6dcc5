"""Cuts lines into cells, which may be quoted. Python's csv module refuses long cells."""

import functools
import re

SPACES = " "
SEPARATORS = ("\t", ";", ",", "|")

# Not a spreadsheet's #N/A, #REF! or ####, nor an identifier such as #12: those are cells.
COMMENT = re.compile(r"^[ \t]*#(?!N/A|[A-Z/0]+[!?]|#+[,;\t]|\d+[,;\t]).*", re.MULTILINE)

_ODD_QUOTES = re.compile(r'^[^"\n]*+(?:"[^"\n]*+"[^"\n]*+)*+"', re.MULTILINE)
_WITHIN_QUOTES = r'(?:[^"]++|"")*+'


@functools.cache
def _cell_pattern(sep: str) -> re.Pattern[str]:
    """Match the quoted part of a cell, if it has one, and then the rest."""
    mark = re.escape(sep)
    return re.compile(rf'(?:^|{mark}) *+(?:"({_WITHIN_QUOTES})"?)?([^{mark}]*+)')


def fields(line: str, sep: str) -> list[str]:
    """Give all of a line's cells, without their quotes and padding."""
    if '"' not in line:
        return line.split() if sep == SPACES else [cell.strip() for cell in line.split(sep)]
    # A separator at the start would be taken for the end of an empty match.
    found = _cell_pattern(sep).findall(line.strip() if sep == SPACES else " " + line)
    return [(quoted.replace('""', '"') + rest).strip() for quoted, rest in found]


def split(line: str, sep: str) -> list[str]:
    """Give a line's cells, without the empty ones at its end."""
    cells = fields(line, sep)
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _row_pattern(sep: str) -> re.Pattern[str]:
    """Match a whole row, across the line breaks in its quoted cells.

    A quote at the start of a later line's cell opens that cell, or two ditto marks would swallow
    the rows between them. It closes only a cell that began with text, and that ends there.
    """
    mark = re.escape(sep)
    closed = rf'"(?:[^"\n]++|"")*+"|"{_WITHIN_QUOTES}(?<!{mark})"'
    closed += rf'|"(?![{mark}\n]){_WITHIN_QUOTES}"(?={mark}|$)'
    if sep == SPACES:
        closed = rf'"{_WITHIN_QUOTES}"'
    cell = rf' *+(?:{closed}|(?!"))[^{mark}\n]*+'
    return re.compile(rf"{cell}(?:{mark}{cell})*+$", re.MULTILINE)


def _has_odd_quotes(text: str) -> bool:
    """Tell whether any line has an odd number of quotes, far faster than a search for that line."""
    others = bytes(set(range(256)) - set(b'"\n'))
    return b'"' in text.encode().translate(None, others).replace(b'""', b"")


def unwrap_cells(text: str, sep: str) -> str:
    """Put each row with line breaks in its cells on one line. Later lines keep their numbers."""
    if '"' not in text or not _has_odd_quotes(text):
        return text
    pattern, pieces, done = _row_pattern(sep), [], 0
    while odd := _ODD_QUOTES.search(text, done):
        row = COMMENT.match(text, odd.start()) or pattern.match(text, odd.start())
        if row is None:
            line = text.count("\n", 0, odd.start()) + 1
            raise ValueError(
                f"line {line}: a quotation mark is never closed; remove it, or give --skip {line}"
            )
        pieces += [text[done : row.start()], row[0].replace("\n", " "), "\n" * row[0].count("\n")]
        done = row.end()
    return "".join([*pieces, text[done:]])
