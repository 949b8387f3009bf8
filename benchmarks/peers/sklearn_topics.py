"""The usual call: TF-IDF, non-negative factors, and each row's main topic."""

import sys

import pandas as pd
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer

source, destination = sys.argv[1:]
table = pd.read_csv(source)
weights = TfidfVectorizer(stop_words="english", min_df=3, sublinear_tf=True).fit_transform(table["text"])
table.assign(topic=NMF(5, random_state=0).fit_transform(weights).argmax(axis=1)).to_csv(destination, index=False)
