"""People and their access, in the words that owners use. No I/O."""
