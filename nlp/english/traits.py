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
SELDOM_MODIFIES = 1 << 15

# From the lists in `nlp.english.wordlists`.
FULL_STOP = 1 << 16
SENTENCE_END = 1 << 17
CLOSER = 1 << 18
ABBREVIATION = 1 << 19
LEADS_ON = 1 << 20
"""An abbreviation that ends no sentence, such as "Mr"."""
FUNCTION_WORD = 1 << 21
QUANTIFIER = 1 << 22
ORDINAL = 1 << 23
PRONOUN = 1 << 24
CALENDAR = 1 << 25
TITLE = 1 << 26
UNIT = 1 << 27
MEASURE = 1 << 28
QUANTITY = 1 << 29
POINTER = 1 << 30
CLASSIFIER = 1 << 31
AUXILIARY = 1 << 32
ARTICLE = 1 << 33
OF = 1 << 34
AMPERSAND = 1 << 35
CODE_SYMBOL = 1 << 36
CLOCK = 1 << 37
"""A time of day, or its "am" or "pm"."""
INNER_MARK = 1 << 38
"""It can stand inside a word, as in "iron(III)"."""
DIVIDER = 1 << 39
"""A mark that sets a label apart from what follows, as in "Battery Life: it lasts two days"."""
CALL_SYMBOL = 1 << 40
"""Straight after a word, with no space, it shows that the word is code."""
ET = 1 << 41
AND = 1 << 42
PREPOSITION = 1 << 43
PER = 1 << 44
SLASH = 1 << 45
GRADING = 1 << 46
"""A quantifier that only counts or compares, and so cannot start a term: "several", unlike "multiple"."""
LATIN = 1 << 47
"""It makes a modifier with the small word before it: "in vitro", "a priori"."""
CONTINUES_CODE = 1 << 48
"""Straight after a full stop or "!", it shows that they end no sentence: "self._size", "a != b"."""
AS = 1 << 49
NAMING = 1 << 50
"""A term follows it: "called"."""
EXPLAINS = 1 << 51
"""After a sentence's first phrase, it can open a definition: "is", "refers"."""
QUOTE = 1 << 52

# From its spelling and the word counts together.
RUN_ON = 1 << 53
"""It looks like two words with a sentence's full stop between them: "end.then"."""
