"""Each node's ten best strangers two steps away, by Adamic-Adar. Arguments: the links, and a file to write."""

import csv
import heapq
import sys
from pathlib import Path

import networkx as nx

graph = nx.read_edgelist(sys.argv[1], nodetype=int)
with Path(sys.argv[2]).open("w", newline="") as file:
    scored = {node: [] for node in graph}
    for node in graph:
        strangers = {far for via in graph[node] for far in graph[via] if far > node} - graph[node].keys()
        for one, other, score in nx.adamic_adar_index(graph, [(node, far) for far in strangers]):
            scored[one].append((score, other))
            scored[other].append((score, one))
    csv.writer(file).writerows((node, far, score) for node in graph for score, far in heapq.nlargest(10, scored[node]))
