"""The ella agent: decides what naive Bayes was unsure of, while a learner reads the labels."""

from typing import Any

from sokuri.agents.learner import Learner
from sokuri.agents.spam import SpamAgent
from sokuri.runtime.agent import Agent
from sokuri.settings import Settings
from sokuri_schemas import Sms, Verdict


class EllaAgent(SpamAgent):
    """Routes verdicts as the spam agent does, but always has one, so forwards nothing."""

    name = "ella"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.topic = settings.topics.sms_uncertain

    def decide(self, messages: list[Sms]) -> list[Verdict]:
        # The whole cascade, since the rules or the model may have changed on the way here.
        return self.filter.current().classify(messages)


def assemble(settings: Settings) -> list[Agent[Any]]:
    ella = EllaAgent(settings)
    return [ella, Learner(settings, ella.filter.model)]
