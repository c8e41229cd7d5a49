"""What is known of a word apart from its context: one bit for each trait."""

# From its spelling.
LETTER = 1 << 0
DIGIT = 1 << 1
CAPITALISED = 1 << 2
"""It starts with a capital, or has one inside as "iPhone" does."""
ALL_CAPITALS = 1 << 3
SINGLE_LETTER = 1 << 4
NOT_A_WORD = 1 << 5
"""An address, an identifier from code, a number with its unit, or another script."""
DAMAGED = 1 << 6
OVERSIZE = 1 << 7
DOTTED = 1 << 8
"""Letters with full stops between them, as in "U.S" and "Ph.D"."""
SHORT_NUMBER = 1 << 9
"""A number that can be a version or a model: "11" or "3.5", but no year."""
DIGIT_AND_CAPITALS = 1 << 10
"""One digit and a capital or two, as in "5G" and "2FA"."""
HYPHENATED = 1 << 11
BLANK = 1 << 12
"""Nothing but invisible characters."""

# From the shipped word counts.
USUALLY_LOWER = 1 << 13
"""In the middle of a sentence, it is mostly written in lower case."""
HARDLY_EVER_LOWER = 1 << 14
OFTEN_MODIFIES = 1 << 15
SELDOM_MODIFIES = 1 << 16

# From the lists in `nlp.english.wordlists`.
FULL_STOP = 1 << 17
SENTENCE_END = 1 << 18
CLOSER = 1 << 19
ABBREVIATION = 1 << 20
LEADS_ON = 1 << 21
"""An abbreviation that ends no sentence, such as "Mr"."""
FUNCTION_WORD = 1 << 22
QUANTIFIER = 1 << 23
ORDINAL = 1 << 24
PRONOUN = 1 << 25
CALENDAR = 1 << 26
TITLE = 1 << 27
UNIT = 1 << 28
MEASURE = 1 << 29
QUANTITY = 1 << 30
POINTER = 1 << 31
CLASSIFIER = 1 << 32
AUXILIARY = 1 << 33
ARTICLE = 1 << 34
OF = 1 << 35
AMPERSAND = 1 << 36
CODE_SYMBOL = 1 << 37
CLOCK = 1 << 38
"""A time of day, or its "am" or "pm"."""
INSTITUTION = 1 << 39
DIVIDER = 1 << 40
"""A mark that sets a label apart from what follows, as in "Battery Life: it lasts two days"."""
CALL_SYMBOL = 1 << 41
"""Straight after a word, with no space, it shows that the word is code."""
FOREIGN_PARTICLE = 1 << 42
"""A small word inside names, as in "Rio de Janeiro"."""
HAVE = 1 << 43
ET = 1 << 44
AND = 1 << 45
FOR = 1 << 46
BODY = 1 << 47
"""A noun that heads the name of an organisation or a law."""
PREPOSITION = 1 << 48
PER = 1 << 49
SLASH = 1 << 50
GRADING = 1 << 51
"""A quantifier that only counts or compares, and so cannot start a term: "several", unlike "multiple"."""
LATIN = 1 << 52
"""It makes a modifier with the small word before it: "in vitro", "a priori"."""
CONTINUES_CODE = 1 << 53
"""Straight after a full stop or "!", it shows that they end no sentence: "self._size", "a != b"."""
AS = 1 << 54
NAMING = 1 << 55
"""A term follows it: "called"."""
EXPLAINS = 1 << 56
"""After a sentence's first phrase, it can open a definition: "is", "refers"."""
ONE_OF = 1 << 57
"""A determiner that only singular nouns take: "each"."""
QUOTE = 1 << 58

# From its spelling and the word counts together.
RUN_ON = 1 << 59
"""It looks like two words with a sentence's full stop between them: "end.then"."""
