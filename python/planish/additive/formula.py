"""Binds the caller's terms to the columns of a table."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from planish import _options
from planish._core import core
from planish._types import Floats
from planish.additive import options
from planish.additive.columns import Slot, Table
from planish.terms import Factor, Linear, RandomEffect, Smooth, Surface, Term


class Formula:
    """The core's terms, and the matrix of the columns that they read."""

    def __init__(self, terms: Any, table: Table, is_textbook: bool) -> None:
        self._table = table
        self._values: list[Floats] = []
        self.slots: list[Slot] = []
        if terms is None:
            self.terms = [self._automatic(j, is_textbook) for j in range(len(table))]
            return
        listed = list(terms) if isinstance(terms, Iterable) else [terms]
        if not listed or not all(isinstance(term, Term) for term in listed):
            raise _options.refusal("terms", "None, or a list of those in planish.terms", terms)
        self.terms = [
            self._automatic(table.position(term.column), is_textbook)
            if type(term) is Term
            else self._bind(term)
            for term in listed
        ]

    def _slot(self, position: int, as_factor: bool = False, allows_new: bool = False) -> int:
        for j, slot in enumerate(self.slots):
            if slot.position == position and as_factor == (slot.levels is not None):
                self.slots[j] = slot._replace(allows_new=slot.allows_new and allows_new)
                return j
        name = self._table.name(position)
        if as_factor:
            values, levels = self._table.factorize(position)
            self.slots.append(Slot(position, name, levels=levels, allows_new=allows_new))
        else:
            values, axis = self._table.numbers(position)
            self.slots.append(Slot(position, name, axis))
        self._values.append(values)
        return len(self.slots) - 1

    def _column(self, column: Hashable, as_factor: bool = False, allows_new: bool = False) -> int:
        return self._slot(self._table.position(column), as_factor, allows_new)

    def _automatic(self, position: int, is_textbook: bool) -> core.Term:
        if not self._table.is_categorical(position):
            return core.Term(column=self._slot(position))
        return core.Term(
            kind=core.TermKind.factor, column=self._slot(position, True), shrink=not is_textbook
        )

    def _bind(self, term: Term) -> core.Term:
        kinds = core.TermKind
        if isinstance(term, Factor):
            return core.Term(kind=kinds.factor, column=self._column(term.column, True))
        if isinstance(term, RandomEffect):
            column = self._column(term.column, True, True)
            return core.Term(kind=kinds.random_effect, column=column, lam=options.lam(term.lam))
        bound = core.Term(kind=kinds.linear, column=self._column(term.column))
        if isinstance(term, Linear):
            return bound
        assert isinstance(term, Smooth | Surface)
        bound.n_basis = _options.whole_or_auto("n_basis", term.n_basis)
        bound.lam = options.lam(term.lam)
        if isinstance(term, Surface):
            bound.kind, bound.second_column = kinds.surface, self._column(term.second_column)
            return bound
        bound.kind, bound.shape = kinds.smooth, options.shape(term.shape)
        bound.period = options.period(term.period, self.slots[bound.column].axis)
        bound.by = None if term.by is None else self._column(term.by, True)
        return bound

    def time(self, asked: Hashable | None) -> int | None:
        """Give the column of time: as named, or for ``"auto"`` the only one of dates."""
        if not _options.is_auto(asked):
            return None if asked is None else self._column(asked)
        dated = [j for j in range(len(self._table)) if self._table.has_dates(j)]
        return self._slot(dated[0]) if len(dated) == 1 else None

    def matrix(self) -> Floats:
        """Give a copy of the columns that were asked for."""
        return stack_columns(self._values, self._table.rows)


def stack_columns(columns: list[Floats], rows: int) -> Floats:
    """Copy columns into one matrix, a block of rows at a time, which suits input stored by rows."""
    block = 8192
    matrix = np.empty((rows, len(columns)), order="F")
    for first in range(0, rows, block):
        for j, column in enumerate(columns):
            matrix[first : first + block, j] = column[first : first + block]
    return matrix


def points_matrix(
    table: Table, slots: list[Slot], terms: Iterable[core.Term], by_name: bool
) -> Floats:
    """Give new points as a fit read its rows. The time may be absent, unless a term reads it."""
    read = {column for term in terms for column in (term.column, term.second_column, term.by)}
    columns = []
    for j, slot in enumerate(slots):
        if j not in read and by_name and slot.name not in (table.labels or ()):
            columns.append(np.zeros(table.rows))
            continue
        values = table.encode(table.position(slot.name) if by_name else slot.position, slot)
        columns.append(values if j in read else np.nan_to_num(values))
    return stack_columns(columns, table.rows)


def term_name(term: core.Term, slots: list[Slot]) -> str:
    """Name a fitted term as mgcv would."""
    name, kinds = slots[term.column].name, core.TermKind
    if term.kind == kinds.surface:
        return f"te({name}, {slots[term.second_column].name})"
    if term.kind == kinds.random_effect:
        return f"re({name})"
    if term.kind != kinds.smooth:
        return name
    period = "" if term.period is None else f", period={term.period:g}"
    return f"s({name}{period})" + ("" if term.by is None else f":{slots[term.by].name}")
