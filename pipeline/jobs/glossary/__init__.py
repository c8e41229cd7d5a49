"""`Glossary`: one list of terms with their acronyms and definitions, to be reviewed and handed over."""
