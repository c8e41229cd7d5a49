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
HYPHENATED = 1 << 10
BLANK = 1 << 11
"""Nothing but invisible characters."""

# From the shipped word counts.
USUALLY_LOWER = 1 << 12
"""In the middle of a sentence, it is mostly written in lower case."""
HARDLY_EVER_LOWER = 1 << 13
OFTEN_MODIFIES = 1 << 14
SELDOM_MODIFIES = 1 << 15

# From the lists in `nlp.wordlists`.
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
LINKING_PARTICIPLE = 1 << 33
OF = 1 << 34
AMPERSAND = 1 << 35
CODE_SYMBOL = 1 << 36
OPENS_TERM = 1 << 37
"""It is the first word of one of the fixed expressions."""
INSTITUTION = 1 << 38
DIVIDER = 1 << 39
"""A mark that sets a label apart from what follows, as in "Battery Life: it lasts two days"."""
CALL_SYMBOL = 1 << 40
"""Straight after a word, with no space, it shows that the word is code."""
FOREIGN_PARTICLE = 1 << 41
"""A small word inside names, as in "Rio de Janeiro"."""
HAVE = 1 << 42
