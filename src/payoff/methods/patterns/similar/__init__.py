"""The rows most like some examples, or most like each other."""
