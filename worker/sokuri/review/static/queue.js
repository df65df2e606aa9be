// A queue: one item in hand and those that follow. Only the reviewer changes what is in hand.

import { deciding, newestOnly } from "./api.js";
import { Decisions } from "./decisions.js";
import { $, fill, h } from "./dom.js";
import { say } from "./words.js";

/** Subclasses give `idOf(item)`, `card(item)` and `summary(item)`. */
export class Queue {
  items = [];
  start = 0;
  index = 0;
  ask = newestOnly();
  keys = { J: () => this.move(1), K: () => this.move(-1), U: () => this.decisions.undo() };

  constructor(view, listName, undoName) {
    Object.assign(this, { view, listName });
    this.decisions = new Decisions(view, undoName, [[["J", "K"], "move"]], (id) => this.load(id));
  }

  async refresh(status) {
    this.status = status;
    if (!document.body.ariaBusy) await this.load(undefined, this.current);
  }

  /** Takes up the item `id`, or else keeps the one that is `held`, or else takes the next. */
  async load(id, held) {
    const items = await this.ask(this.listName, { start: this.start });
    if (!items) return;
    if (!items.length && this.start) return this.turnTo(0, 0);
    this.items = items;
    const found = items.findIndex((item) => this.idOf(item) === (held ? this.idOf(this.current) : id));
    this.index = found >= 0 ? found : Math.max(0, Math.min(this.index, items.length - 1));
    if (!held) this.current = items[this.index];
    else if (found >= 0) this.current.copies = items[found].copies;
    this.draw();
  }

  turnTo(start, index) {
    Object.assign(this, { start, index });
    return this.load();
  }

  move(step) {
    const index = this.index + step;
    if (this.items[index]) this.take(this.idOf(this.items[index]));
    else if (step > 0) deciding(() => this.turnTo(this.start + this.items.length, 0));
    else if (this.start) deciding(() => this.turnTo(this.start - 1, 0));
  }

  take(id) {
    this.index = this.items.findIndex((item) => this.idOf(item) === id);
    this.current = this.items[this.index];
    this.draw();
    scrollTo(0, 0);
  }

  /** `send(item)` resolves to an entry for the list of decisions. */
  decide(send) {
    const item = this.current;
    return deciding(async () => {
      try {
        this.decisions.add({ id: this.idOf(item), ...(await send(item)) });
      } catch (error) {
        if (["stale", "gone"].includes(error.cause)) await this.load();
        throw error;
      }
      await this.load();
    });
  }

  draw() {
    const empty = () =>
      h("div.card.empty", h("img", { src: "icon.svg", alt: "" }),
        h("h2", say(this.status.loading ? "loading" : "allClear")), h("p.quiet", say(`${this.view}Empty`)));
    const row = (item) =>
      h("li", h("button", { name: this.idOf(item), onclick: () => this.take(this.idOf(item)) }, this.summary(item)));
    const others = [...this.items.slice(this.index), ...this.items.slice(0, this.index)]
      .filter((item) => this.idOf(item) !== this.idOf(this.current));
    fill($(`#view-${this.view} .current`), this.current ? this.card(this.current) : empty());
    fill($(`#view-${this.view} .next`), others.length > 0 && [h("h2", say("upNext")), h("ul.rows", others.map(row))]);
  }
}
