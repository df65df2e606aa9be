"""Spelling correction in context."""

from sokuri_pipelines.spelling.corrector import Corrector, MethodName
from sokuri_pipelines.spelling.model import SpellingModel
from sokuri_pipelines.spelling.training import train

__all__ = ["Corrector", "MethodName", "SpellingModel", "train"]
