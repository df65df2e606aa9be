// Searching recently blocked messages, and releasing one.

import { ask, deciding, newestOnly } from "./api.js";
import { Decisions } from "./decisions.js";
import { $, confirmed, fill, h, line, percent, plain, when } from "./dom.js";
import { categoryName, say } from "./words.js";

export class BlockedView {
  ask = newestOnly();
  decisions = new Decisions("blocked", "undo_label", [[["/"], "search"], [["Esc"], "leave"]], () => this.search());
  keys = { "/": () => $("#search").focus(), U: () => this.decisions.undo() };

  constructor() {
    $("#search").oninput = () => this.search().catch((error) => fill($("#found"), h("p.quiet", error.message)));
  }

  /** The list then holds still, so that a button does not move from under the pointer. */
  async refresh(status, isEntering) {
    if (isEntering || this.isIncomplete) await this.search();
    this.isIncomplete = status.loading || !this.found?.length;
  }

  async search() {
    const found = await this.ask("search", { words: $("#search").value });
    if (!found) return;
    this.found = found;
    fill($("#found"), found.length ? h("ul.blocked", found.map((one) => this.row(one))) : h("p.quiet", say("nothingFound")));
  }

  async release({ identity, text, label }) {
    $("#releasing .bubble").textContent = plain(text);
    if (!(await confirmed($("#releasing")))) return;
    await deciding(async () => {
      const { receipt } = await ask("release", { identity, seen_label: label }).finally(() => this.search());
      this.decisions.add({ receipt, text, title: say("released"), tone: "pass", progress: "learning" });
    });
  }

  row(message) {
    return h("li",
      h("p.about",
        h("b.badge.block", `${categoryName(message.category)} · ${percent(message.spam_probability)}`),
        message.sender && line(message.sender), when(message.at), line(message.id),
        message.label && say("labelled", categoryName(message.label))),
      h("p.text", { lang: "ko" }, plain(message.text)),
      message.released
        ? h("b.badge.pass", say("released"))
        : h("button.small", { name: message.identity, onclick: () => this.release(message) }, say("release")));
  }
}
