"""The option that chooses names by their type."""

from dataclasses import dataclass

from nlp.names.use_bits import TYPES
from pipeline.errors import UserError
from pipeline.options import listed

SPELLINGS = {name: name for name in TYPES} | {"organization": "organisation", "people": "person"}


@dataclass(frozen=True)
class TypeOptions:
    HEADING = "Slices"
    types: tuple[str, ...] = listed(f"List only names of these types: {', '.join(TYPES)}")

    def chosen(self) -> tuple[str, ...]:
        found = {typed: SPELLINGS.get(typed.lower().removesuffix("s"), "") for typed in self.types}
        if unknown := [typed for typed, name in found.items() if not name]:
            raise UserError(f"--types knows no type {unknown[0]!r}. Choose among {', '.join(TYPES)}.")
        return tuple(sorted(set(found.values())))
