"""Free text with a word that gives the target away, such as a note of why an account was closed."""

import numpy as np
import polars as pl

from payoff import words
from payoff.chance import random_stream
from payoff.learning.leaks.single import gives_away
from payoff.learning.target import Target
from payoff.learning.text.vocabulary import fit_vocabulary
from payoff.tables.column import Column, Field

_MOST_ROWS, _FEWEST_OF_A_CLASS, _END = 1000, 100, 300


def why_words_leak(field: Field, target: Target) -> str | None:
    """The word that best marks each class is screened as a column would be, and so are those words together."""
    if target.kind == "number":
        return None
    order = random_stream(0, "leaking words").permutation(len(target.truth))
    of_each = [order[target.classes[order] == label][:_FEWEST_OF_A_CLASS] for label in range(len(target.labels))]
    rows = np.unique(np.concatenate([order[:_MOST_ROWS], *of_each]))
    texts, target = field.values.gather(rows), target.take(rows)
    # What is added afterwards is added at one end.
    ends = texts.str.head(_END) + " " + texts.str.slice(_END).str.tail(_END)
    vocabulary, counts = fit_vocabulary(ends, {"ngrams": 1, "stop_words": False})
    if not vocabulary.terms:
        return None
    present, sides = vocabulary.weighted(counts, "presence"), np.eye(len(target.labels))[target.classes]
    used = present.sum(axis=0)
    marks = (present.T @ (sides - sides.mean(axis=0)) / np.sqrt(used * (len(rows) + 1 - used))[:, None]).argmax(axis=0)
    for chosen in (*marks[:, None], np.unique(marks)):
        pattern = np.unique(present[:, chosen].toarray(), axis=0, return_inverse=True)[1].ravel()
        if gives_away(Field(Column(field.name, "category"), pl.Series(pattern).cast(pl.String)), target):
            shown = words.listed([f'"{vocabulary.spellings[place]}"' for place in chosen], 4, joiner="or")
            return f"whether it says {shown} gives away {target.column}"
    return None
