"""The review page, where people label doubtful messages and check mined pairs.

Kafka is the only record. A server follows the topics into a scratch database, and a decision
changes that database only by being written to its topic and read back.
"""
