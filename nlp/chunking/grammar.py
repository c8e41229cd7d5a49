"""Compile a tag pattern in NLTK's notation, such as `<JJ.*>*<NN.*>+`, into a table that a loop can follow."""

import re
from functools import lru_cache
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from nlp.tagging import penn

DEFAULT = "<JJ.*|NN.*>*<NN.*>"
MOST_STATES = 2000
DEAD, START = 0, 1

_WRAPPED = re.compile(r"\s*(?:\w+\s*:)?\s*\{(.*)\}\s*", re.DOTALL)
_PART = re.compile(r"<[^<>{}]*>|\{\d*(?:,\d*)?\}|\(\?:|\S")


class GrammarError(ValueError):
    """A tag pattern that cannot be read. The message points at the fault."""


class Automaton(NamedTuple):
    """From START, each tag leads to `moves[state, tag]`. The tags so far match where `accepts[state]`."""

    moves: NDArray[np.int16]
    accepts: NDArray[np.bool_]


class _Fragment(NamedTuple):
    """Part of a pattern, in Glushkov's construction: a position is one `<...>`."""

    firsts: frozenset[int] = frozenset()
    lasts: frozenset[int] = frozenset()
    may_be_empty: bool = True


class _Parser:
    """Reads a pattern into the tags that each position takes and the positions that may follow it."""

    def __init__(self, pattern: str) -> None:
        self.pattern, self.at = pattern, 0
        wrapped = _WRAPPED.fullmatch(pattern)
        self.parts = list(_PART.finditer(pattern, *(wrapped.span(1) if wrapped else ())))
        self.tags: list[set[int]] = [set()]
        self.follows: list[set[int]] = [set()]

    def parse(self) -> frozenset[int]:
        """Return the positions at which a match may end. Position 0 stands before the first tag."""
        whole = self._choice()
        if self._next():
            self._fail("This bracket closes nothing.")
        self.follows[0] |= whole.firsts
        return whole.lasts

    def _next(self) -> str:
        return self.parts[self.at][0] if self.at < len(self.parts) else ""

    def _fail(self, cause: str) -> NoReturn:
        column = self.parts[self.at].start() if self._next() else len(self.pattern)
        line = re.sub(r"\s", " ", self.pattern)
        raise GrammarError(f"The grammar cannot be read.\n  {line}\n  {' ' * column}^\n{cause}")

    def _choice(self) -> _Fragment:
        options = [self._sequence()]
        while self._next() == "|":
            self.at += 1
            options.append(self._sequence())
        firsts, lasts, may_be_empty = zip(*options, strict=True)
        return _Fragment(frozenset().union(*firsts), frozenset().union(*lasts), any(may_be_empty))

    def _sequence(self) -> _Fragment:
        whole = self._repeated()
        while self._next() not in ("", "|", ")"):
            whole = self._join(whole, self._repeated())
        return whole

    def _join(self, left: _Fragment, right: _Fragment) -> _Fragment:
        for position in left.lasts:
            self.follows[position] |= right.firsts
        firsts = left.firsts | right.firsts if left.may_be_empty else left.firsts
        lasts = left.lasts | right.lasts if right.may_be_empty else right.lasts
        return _Fragment(firsts, lasts, left.may_be_empty and right.may_be_empty)

    def _repeated(self) -> _Fragment:
        start, copies = self.at, [self._atom()]
        count = {"*": "{0,}", "+": "{1,}", "?": "{0,1}"}.get(self._next(), self._next())
        if not re.fullmatch(r"\{[\d,]+\}", count):
            return copies[0]
        low, comma, high = count[1:-1].partition(",")
        fewest, most = int(low or 0), int(high) if high else None if comma else int(low)
        if most is not None and most < max(fewest, 1):
            self._fail("This count allows no match. Write it as in {1,3}.")
        while len(copies) < (most or fewest):
            self.at = start
            copies.append(self._atom())
        self.at += 1
        if most is None:
            self._join(copies[-1], copies[-1])
        whole = _Fragment()
        for number, copy in enumerate(copies):
            whole = self._join(whole, copy._replace(may_be_empty=True) if number >= fewest else copy)
        return whole

    def _atom(self) -> _Fragment:
        if self._next() in ("(", "(?:"):
            self.at += 1
            fragment = self._choice()
            if self._next() != ")":
                self._fail("A closing bracket is missing.")
        else:
            self.tags.append(self._tags())
            self.follows.append(set())
            position = frozenset([len(self.tags) - 1])
            fragment = _Fragment(position, position, may_be_empty=False)
        self.at += 1
        return fragment

    def _tags(self) -> set[int]:
        part = self._next()
        if part == "<":
            self._fail("This < has no > to close it.")
        if not part.startswith("<"):
            self._fail("A tag in angle brackets, such as <NN.*>, should stand here.")
        if len(self.tags) > MOST_STATES // 10:
            self._fail(f"A grammar may hold {MOST_STATES // 10} tags, once its counts are written out.")
        try:
            expression = re.compile("".join(part[1:-1].split()))
        except re.error as error:
            self._fail(f"What stands between < and > is no regular expression: {error.msg}.")
        names = [*penn.NAMES, "(", ")"]
        if not (tags := {penn.NUMBERS[name] for name in names if expression.fullmatch(name)}):
            self._fail(f"{part} matches no Penn Treebank tag. The tags are {' '.join(penn.NAMES)}")
        return tags


@lru_cache(maxsize=32)
def compile_grammar(pattern: str) -> Automaton:
    """Return the automaton of a bare pattern, or of one rule such as `NP: {<NNP>+}`."""
    parser = _Parser(pattern)
    lasts = parser.parse()
    states: list[frozenset[int]] = [frozenset(), frozenset([0])]
    numbers, moves = {state: number for number, state in enumerate(states)}, []
    for state in states:
        reachable = set().union(*(parser.follows[position] for position in state))
        for tag in range(len(penn.NAMES)):
            target = frozenset(position for position in reachable if tag in parser.tags[position])
            if target not in numbers:
                numbers[target] = len(states)
                states.append(target)
            moves.append(numbers[target])
        if len(states) > MOST_STATES:
            raise GrammarError(f"The grammar {pattern} needs more than {MOST_STATES:,} states. Use smaller counts.")
    accepts = np.array([bool(state & lasts) for state in states])
    return Automaton(np.array(moves, np.int16).reshape(len(states), -1), accepts)
