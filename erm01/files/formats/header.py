"""Find the header among titles, notes and data."""

import unicodedata
from dataclasses import dataclass

from ...columns.cells import loose
from ...columns.spelling import is_missing, is_number

Row = tuple[int, list[str]]  # its number in the file, and its cells
HEAD_ROWS = 200


@dataclass(frozen=True)
class Header:
    position: int  # among the rows searched
    names: list[str]
    matches: int  # how many of the expected names it holds


def find_header(head: list[Row], expected: set[str]) -> Header:
    """Of the rows above the data, the one with most expected names; then one of words; then the widest."""
    candidates = []
    rows_of_numbers = 0
    for position, (_, cells) in enumerate(head):
        # The first row of numbers may still be the header: pandas names columns 0, 1, 2.
        rows_of_numbers += looks_like_data(cells)
        if rows_of_numbers > 1:
            break
        names = _names(cells, len(head[-1][1]))
        candidates.append(Header(position, names, len(expected.intersection(map(loose, names)))))
    best = max(candidates, key=lambda row: (row.matches, not any(map(is_number, row.names)), len(row.names)))
    if best.matches:
        return best
    # Below a row as wide as itself, a row of words is only data that lacks its numbers.
    return next(row for row in candidates if len(row.names) >= len(best.names))


def recurs_below(names: list[str], body: list[Row]) -> bool:
    """Whether a supposed header is a row of categories: most of its words recur in their columns."""
    words = {j: name for j, name in enumerate(names) if not (is_number(name) or is_missing(name))}
    rows = [cells for _, cells in body if len(cells) >= len(names) and not has_names(cells, names)]
    found = sum(any(cells[j].strip() == name for cells in rows) for j, name in words.items())
    return found > 1 and 2 * found > len(words)


def has_names(cells: list[str], names: list[str]) -> bool:
    """In any order."""
    last = cells[-1].strip()
    if is_number(last) and last not in names:  # the quick and usual answer
        return False
    return sorted(filter(None, map(loose, cells))) == sorted(filter(None, map(loose, names)))


def _names(cells: list[str], data_width: int) -> list[str]:
    names = trimmed([" ".join(unicodedata.normalize("NFC", cell).split()) for cell in cells])
    # numpy.savetxt writes its header as a comment.
    if names[0] == "#" and len(names) == data_width + 1:
        return names[1:]
    return [names[0].removeprefix("# "), *names[1:]]


def looks_like_data(cells: list[str]) -> bool:
    filled = [cell for cell in map(str.strip, cells) if cell]
    return len(filled) > 1 and 2 * sum(map(is_number, filled)) > len(filled)


def is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip()


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
