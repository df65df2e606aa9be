"""Mines query/response pairs from chat, with personal details masked. See docs/pairs.md."""

from sokuri_pipelines.pairs.masking import mask
from sokuri_pipelines.pairs.methods import Method
from sokuri_pipelines.pairs.miner import Miner
from sokuri_pipelines.pairs.model import PairModel
from sokuri_pipelines.pairs.training import train
from sokuri_pipelines.pairs.window import Window

__all__ = ["Method", "Miner", "PairModel", "Window", "mask", "train"]
