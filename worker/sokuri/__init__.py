"""The worker: agents, the runtime that feeds them, and the command line."""
