"""Models that have no target: clusters, anomalies, components and recommenders."""
