"""Pipelines that follow their model in Redis, for the agents and the review page."""
