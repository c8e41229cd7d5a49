"""The option of the jobs that ask about one phrase."""

from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.options import flag

LONGEST_PHRASE = 200


@dataclass(frozen=True)
class TypedPhrase:
    phrase: str = flag("", "The phrase to look at, in any spelling")

    def checked(self) -> str:
        phrase = " ".join(self.phrase.split())
        if not any(map(str.isalnum, phrase)) or len(phrase) > LONGEST_PHRASE or not phrase.isprintable():
            raise UserError("--phrase takes the words to look at, as in: --phrase 'battery life'")
        return phrase
