"""What a reviewer can see and do. Each public method answers one kind of request."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from kafka.consumer.fetcher import ConsumerRecord

from sokuri.broker.topics import ensure_topics
from sokuri.review import blocked, requests
from sokuri.review.follower import Feed, Follower
from sokuri.review.ledger import Ledger, Outgoing
from sokuri.review.models import Models
from sokuri.review.pair_queue import PairQueue
from sokuri.review.refusal import Refusal
from sokuri.review.scratch import Row, Scratch, digest
from sokuri.review.spam_queue import SpamQueue
from sokuri.review.verdicts import Verdicts
from sokuri.settings import Settings
from sokuri.store.connection import connected
from sokuri_pipelines.spam import MAX_CATEGORIES
from sokuri_schemas import HAM, Decision, Label, Sms
from sokuri_schemas.sms import category_name

_QUEUED, _FOUND = 12, 30


class Desk:
    """A decision returns a receipt: the offset that it gave each text or pair that it touched.

    An undo presents the receipt, and is refused unless those are still the last words on them.
    """

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        self._topics = topics = settings.topics
        self._models = Models(settings)
        scratch, verdicts = Scratch(), Verdicts(settings.fields)
        stack.callback(scratch.close)
        self._spam = SpamQueue(scratch, verdicts)
        self._blocked = blocked.Blocked(scratch, verdicts)
        self._pairs = PairQueue(scratch)
        decisions = {
            topics.sms_labels: Feed(self._add_labels),
            topics.chat_decisions: Feed(self._pairs.add_decisions),
        }
        queues = {
            topics.sms_review: Feed(self._spam.add, self._spam.forget),
            topics.sms_spam: Feed(self._blocked.add, self._blocked.forget, blocked.KEPT),
            topics.chat_pairs: Feed(self._pairs.add, self._pairs.forget),
        }
        ensure_topics(settings, [*decisions, *queues, topics.sms_clean])
        with connected(settings.redis):
            self._models.refresh()
        # Decisions have a thread to themselves, so that they never wait behind a backlog.
        self._followers = [
            stack.enter_context(Follower(settings.kafka, feeds)) for feeds in (decisions, queues)
        ]
        self._ledger = Ledger(settings, self._followers[0], stack)
        stopping = threading.Event()
        threading.Thread(target=self._models.keep_fresh, args=[stopping], daemon=True).start()
        stack.callback(stopping.set)

    def status(self, request: requests.Status) -> Row:
        held = self._models.spam
        return {
            "loading": not all(follower.is_loaded for follower in self._followers),
            "campaigns": self._spam.count(),
            "pairs": self._pairs.count(),
            "model": held and held.checkpoint.version,
            "categories": held.model.categories if held else [HAM],
            "progress": [self._progress(receipt) for receipt in request.receipts],
        }

    def campaigns(self, request: requests.Page) -> list[Row]:
        campaigns = self._spam.first(_QUEUED, request.start)
        for campaign in campaigns:
            newest = campaign["texts"][0]
            campaign["explanation"] = self._explain(Sms(newest["text"], sender=newest["sender"]))
        return campaigns

    def label(self, request: requests.Labelling) -> Row:
        """Labels the texts that the reviewer was shown, and no others."""
        try:
            name = category_name(request.label)
        except ValueError as error:
            raise Refusal("invalid", str(error)) from None
        known = self._models.spam.model.categories if self._models.spam else ()
        if name not in known and len(known) >= MAX_CATEGORIES:
            raise Refusal("full", f"the model already has its limit of {MAX_CATEGORIES} categories")
        with self._ledger.turn(self._topics.sms_labels):
            labels = [Label(self._spam.waiting_text(key), name) for key in request.keys]
            return {"label": name, "receipt": self._write_labels(labels)}

    def undo_label(self, request: requests.Undo) -> Row:
        """Gives each text the label that it had before, which is usually none."""
        with self._ledger.turn(self._topics.sms_labels):
            rows = self._standing(request.receipt)
            if rows is None:
                raise Refusal("stale", "someone has labelled this since; their label stands")
            self._write_labels([Label(row["text"], row["previous"]) for row in rows])
        return {}

    def search(self, request: requests.Search) -> list[Row]:
        found = self._blocked.search(request.words, _FOUND)
        labels = self._spam.labels_of([row["key"] for row in found])
        return [row | {"label": labels.get(row["key"], {}).get("label")} for row in found]

    def release(self, request: requests.Releasing) -> Row:
        """Delivers first: a crash between the two writes may then repeat it, but never lose it."""
        with self._ledger.turn(self._topics.sms_labels):
            text, delivery = self._blocked.release(request.identity)
            labels = self._spam.labels_of([digest(text)]).values()
            if any(row["label"] not in (request.seen_label, HAM, None) for row in labels):
                raise Refusal("stale", "someone has just labelled this text as spam; look again")
            self._ledger.send(self._topics.sms_clean, [delivery])
            mark = (blocked.RELEASED, request.identity.encode())
            return {"label": HAM, "receipt": self._write_labels([Label(text, HAM)], mark)}

    def pairs(self, request: requests.Page) -> list[Row]:
        return self._pairs.first(_QUEUED, request.start)

    def decide(self, request: requests.Deciding) -> Row:
        with self._ledger.turn(self._topics.chat_decisions):
            pair = self._pairs.pair(request.id)
            if pair is None:
                raise Refusal("gone", "that pair is no longer on the topic of mined pairs")
            if not pair["is_waiting"]:
                raise Refusal("stale", "someone else has decided this pair; their decision stands")
            texts = request.query or pair["query"], request.response or pair["response"]
            return {
                "receipt": self._write_decisions([Decision(request.id, request.decision, *texts)])
            }

    def undo_decision(self, request: requests.Undo) -> Row:
        with self._ledger.turn(self._topics.chat_decisions):
            for pair_id, position in request.receipt.items():
                if (self._pairs.decision_on(pair_id) or {}).get("position") != position:
                    raise Refusal("stale", "someone has decided this since; their decision stands")
            self._write_decisions([Decision(pair_id, None, "", "") for pair_id in request.receipt])
        return {}

    def explain(self, request: requests.Trial) -> Any:
        if explanation := self._explain(Sms(request.text)):
            return explanation
        raise Refusal("no_model", "Redis has no spam model yet; start `sokuri worker`")

    def correct(self, request: requests.Trial) -> Any:
        return self._models.correct(request.text)

    def _add_labels(self, records: Sequence[ConsumerRecord]) -> int:
        self._blocked.add_releases(records)
        return self._spam.add_labels(records)

    def _explain(self, message: Sms) -> Any:
        return self._models.spam and self._models.spam.pipeline.explain(message)

    def _write_labels(self, labels: list[Label], *headers: tuple[str, bytes]) -> dict[str, int]:
        records = [Outgoing(label, headers=headers) for label in labels]
        offsets = self._ledger.record(self._topics.sms_labels, records)
        return {digest(label.text): at for label, at in zip(labels, offsets, strict=True)}

    def _write_decisions(self, decisions: list[Decision]) -> dict[str, int]:
        records = [Outgoing(made, made.id.encode()) for made in decisions]
        offsets = self._ledger.record(self._topics.chat_decisions, records)
        return {made.id: at for made, at in zip(decisions, offsets, strict=True)}

    def _standing(self, receipt: dict[str, int]) -> list[Row] | None:
        """The receipt's labels, unless any has been written over."""
        rows = self._spam.labels_of(list(receipt))
        is_last = {key: row["position"] for key, row in rows.items()} == receipt
        return list(rows.values()) if is_last else None

    def _progress(self, receipt: dict[str, int]) -> str:
        held, rows = self._models.spam, self._standing(receipt)
        if rows is None:
            return "replaced" if self._followers[0].is_loaded else "learning"
        if held is None or held.checkpoint.labels.offset <= max(receipt.values()):
            return "learning"
        is_known = all(held.model.knows([Label(row["text"], row["label"]) for row in rows]))
        return "learned" if is_known else "dropped"  # by a rollback, or for want of a category
