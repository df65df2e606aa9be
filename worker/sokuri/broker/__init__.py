"""Kafka as every command sees it: clients, topics and dead letters."""
