// The spam queue.

import { ask } from "./api.js";
import { $, button, confirmed, fill, h, line, percent, plain, when } from "./dom.js";
import { Queue } from "./queue.js";
import { evidence, ruling } from "./verdict.js";
import { categoryCalled, categoryName, say } from "./words.js";

export class SpamView extends Queue {
  constructor() {
    super("spam", "campaigns", "undo_label");
  }

  idOf(item) {
    return item.campaign;
  }

  /** The model's, then those named in this tab that it has yet to learn. */
  get categories() {
    const pending = this.decisions.tracked.filter((entry) => entry.progress === "learning").reverse();
    return [...new Set([...this.status.categories, ...pending.map((entry) => entry.label)])].slice(1);
  }

  label(name) {
    return this.decide(async ({ texts }) => {
      const { label, receipt } = await ask("label", { keys: texts.map(({ key }) => key), label: name });
      const tone = label === "ham" ? "pass" : "block";
      return { receipt, label, tone, title: categoryName(label), text: texts[0].text, progress: "learning" };
    });
  }

  async nameCategory() {
    const input = $("#naming input");
    input.value = "";
    fill($("#categories"), this.categories.map((name) => h("option", { value: categoryName(name) })));
    if (await confirmed($("#naming"))) this.label(this.categories.includes(input.value) ? input.value : categoryCalled(input.value));
  }

  card({ copies, texts: [newest, ...variants], explanation }) {
    const guess = explanation?.verdict.category;
    const choice = (name, index) =>
      button(name === guess ? "guess" : "", index < 9 ? String(index + 1) : null, categoryName(name), () => this.label(name));
    return h("article.card",
      explanation && ruling(explanation.verdict),
      h("p.about", h("b.copies", say("copies", copies)), newest.sender && line(newest.sender), when(newest.at)),
      evidence(newest.text, explanation),
      variants.length > 0 && h("div.variants",
        h("h2", say("variants", variants.length)),
        h("ul", { lang: "ko" }, variants.map(({ text }) => h("li", plain(text))))),
      h("div.actions",
        button("good", "H", categoryName("ham"), () => this.label("ham")),
        this.categories.map(choice),
        button("", "N", say("other"), () => this.nameCategory())));
  }

  summary({ copies, texts, explanation }) {
    const verdict = explanation?.verdict;
    return [
      h("b.tally", `×${copies.toLocaleString()}`),
      line(texts[0].text),
      verdict && h("span.quiet.guessed", `${categoryName(verdict.category)} · ${percent(verdict.spam_probability)}`),
    ];
  }
}
