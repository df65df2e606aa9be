"""Korean text tools that more than one pipeline needs."""
