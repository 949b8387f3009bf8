"""The usual call: scale, run k-means for each k given, keep the best silhouette, and write the rows."""

import sys

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

source, destination, *ks = sys.argv[1:]
table = pd.read_csv(source)
points = StandardScaler().fit_transform(pd.get_dummies(table))
found = [KMeans(int(k), random_state=0).fit_predict(points) for k in ks]
found.sort(key=lambda labels: -silhouette_score(points, labels, sample_size=3000, random_state=0))
table.assign(cluster=found[0]).to_csv(destination, index=False)
