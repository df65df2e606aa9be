// The side column: what was decided in this tab, which is all that this tab can undo.

import { ask, deciding } from "./api.js";
import { $, fill, h, line, notify } from "./dom.js";
import { say } from "./words.js";

const KEPT = 50;
const SHOWN = 6;

export function keyGuide(keys) {
  const rows = [...keys, [["[", "]"], "switchView"]];
  return h("div.guide", h("h2", say("keys")), rows.map(([caps, words]) => h("p", say(words), h("span", caps.map((cap) => h("kbd", cap))))));
}

export class Decisions {
  constructor(view, undoName, keys, afterUndo) {
    Object.assign(this, { view, undoName, keys, afterUndo });
    this.made = JSON.parse(sessionStorage.getItem(view) ?? "[]");
  }

  /** An entry has the server's `receipt`, the item's `id` and `text`, a `title` and a `tone`. */
  add(entry) {
    this.save([entry, ...this.made].slice(0, KEPT));
  }

  undo(entry = this.made[0]) {
    const drop = () => this.save(this.made.filter((other) => other !== entry));
    if (!entry) return;
    deciding(async () => {
      await ask(this.undoName, { receipt: entry.receipt }).catch((error) => {
        if (error.cause === "stale") drop();
        throw error;
      });
      drop();
      notify(say("undone"));
      await this.afterUndo(entry.id);
    });
  }

  /** Labels, whose way into the model the server can report. */
  get tracked() {
    return this.made.slice(0, SHOWN).filter((entry) => entry.progress);
  }

  save(made) {
    this.made = made;
    sessionStorage.setItem(this.view, JSON.stringify(made));
    this.draw();
  }

  draw() {
    const row = (entry) =>
      h("li",
        h("p", h(`b.${entry.tone}`, entry.title), entry.progress && h(`span.progress.${entry.progress}`, say(`progress.${entry.progress}`))),
        line(entry.text),
        h("button.small", { name: JSON.stringify(entry.receipt), onclick: () => this.undo(entry) }, say("undo")));
    fill($(`#view-${this.view} aside`),
      h("h2", say("yours")),
      this.made.length ? h("ul.made", this.made.slice(0, SHOWN).map(row)) : h("p.quiet", say("noneYet")),
      keyGuide([...this.keys, [["U"], "undo"]]));
  }
}
