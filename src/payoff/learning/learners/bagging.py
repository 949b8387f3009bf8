"""Bagged trees: a forest in which every split may choose among all the features."""

from dataclasses import replace

from payoff.learning.learners import forest

LEARNER = replace(forest.LEARNER, name="bagging", grid={"trees": (10, 50)}, settings={"features": 1.0, "trees": 50})
