"""English: language, boilerplate, tokens, tags and phrases."""
