"""The review page's server as its page sees it, and records for its queues."""

import json
import urllib.error
import urllib.request

from tests.support.cluster import eventually

TOKEN = "a-token-for-tests"


def verdict(number, text, action="review", probability=0.7, **fields):
    return {
        "id": f"m{number}",
        "action": action,
        "category": "smishing",
        "spam_probability": probability,
        "stage": "nb",
        "reasons": ["looks_like_spam"],
        "model": "spam-0",
        "message": {"text": text, **fields},
    }


def pair(number, query="몇 시에 만날까?", response="일곱 시 어때?", score=0.9):
    texts = {"id": f"p{number}", "query": query, "response": response}
    return texts | {"query_id": 1, "response_id": 2, "score": score, "model": "pairs-0"}


class Refused(Exception):
    """Reads like `409 stale: why`."""


class Reviewer:
    def __init__(self, address, token=TOKEN):
        self.address, self.token = address, token

    def fetch(self, path, body=None, **headers):
        """The status, the headers and the body."""
        request = urllib.request.Request(self.address + path, body, headers)
        try:
            answer = urllib.request.urlopen(request, timeout=120)
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            return answer.status, answer.headers, answer.read()

    def ask(self, name, **body):
        sent, bearer = json.dumps(body).encode(), f"Bearer {self.token}"
        status, _, answer = self.fetch(f"api/{name}", sent, Authorization=bearer)
        if status != 200:
            raise Refused("{} {cause}: {detail}".format(status, **json.loads(answer)))
        return json.loads(answer)

    def sees(self, **status):
        wanted = ({"loading": False} | status).items()
        eventually(lambda: wanted <= self.ask("status").items(), why=lambda: self.ask("status"))
        return self

    def label(self, campaign, label):
        keys = [text["key"] for text in campaign["texts"]]
        return self.ask("label", keys=keys, label=label)["receipt"]
