"""Likely missing links in a network, and columns about each node's neighbours."""
