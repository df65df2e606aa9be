"""The `sokuri` command. Commands import what they need when they run, so `--help` is quick."""

from sokuri.cli.app import main

__all__ = ["main"]
