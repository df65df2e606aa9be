// The pair queue.

import { ask } from "./api.js";
import { $, button, h, line, plain } from "./dom.js";
import { Queue } from "./queue.js";
import { say } from "./words.js";

const SIDES = ["query", "response"];

export class PairsView extends Queue {
  constructor() {
    super("pairs", "pairs", "undo_decision");
  }

  idOf(item) {
    return item.id;
  }

  rule(decision, edits) {
    return this.decide(async (pair) => {
      const { receipt } = await ask("decide", { id: pair.id, decision, ...edits });
      const { query, response } = { ...pair, ...edits };
      const title = say(edits ? "edited" : `${decision}ed`);
      return { receipt, title, tone: decision === "accept" ? "pass" : "block", text: `${query} → ${response}` };
    });
  }

  edit(pair) {
    this.editing = pair;
    this.draw();
    const box = $("#view-pairs [name=response]");
    box?.focus();
    box?.setSelectionRange(box.value.length, box.value.length);
  }

  card(pair) {
    const score = h("div.ruling", h("span.chance.pass", h("span.quiet", say("score")),
      h("progress", { value: pair.score, ariaHidden: "true" }), h("b", pair.score.toFixed(2))));
    if (this.editing === pair) return this.form(pair, score);
    return h("article.card", score,
      SIDES.map((side) => h(`div.turn.${side}`, h("h2", say(side)), h("p.bubble", { lang: "ko" }, plain(pair[side])))),
      h("div.actions",
        button("good", "A", say("accept"), () => this.rule("accept")),
        button("", "E", say("edit"), () => this.edit(this.current)),
        button("", "R", say("reject"), () => this.rule("reject"))));
  }

  form(pair, score) {
    const onsubmit = (event) => {
      event.preventDefault();
      this.rule("accept", Object.fromEntries(SIDES.map((side) => [side, event.target[side].value.trim()])));
    };
    const onkeydown = (event) => {
      if (event.isComposing) return; // this Enter or Escape ends a Hangul syllable
      if (event.key === "Escape") this.edit(null);
      if (event.key === "Enter" && !event.shiftKey && event.target.matches("textarea")) {
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }
    };
    const box = (side) => h("textarea", { name: side, lang: "ko", rows: 2, required: true, ariaLabel: say(side) }, pair[side]);
    return h("form.card", { onsubmit, onkeydown }, score,
      SIDES.map((side) => h("div.turn", h("h2", say(side)), box(side))),
      h("div.actions",
        h("button.good", h("kbd", "Enter"), say("accept")),
        button("", "Esc", say("cancel"), () => this.edit(null))));
  }

  summary({ score, query, response }) {
    return [h("b.tally", score.toFixed(2)), line(query), h("span.quiet", "→"), line(response)];
  }
}
