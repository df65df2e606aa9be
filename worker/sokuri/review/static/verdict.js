// A verdict, and the message with the spans that weighed most in it.

import { h, marked, percent, plain } from "./dom.js";
import { categoryName, say } from "./words.js";

export function ruling({ action, category, spam_probability: chance, stage }) {
  return h("div.ruling",
    h(`b.badge.${action}`, say(`action.${action}`)),
    h("b", categoryName(category)),
    h("span.quiet.stage", say("by", say(`stage.${stage}`))),
    h(`span.chance.${action}`, h("span.quiet", say("spamChance")), h("progress", { value: chance, ariaHidden: "true" }), h("b", percent(chance))));
}

export function evidence(text, explanation) {
  if (!explanation) return h("p.bubble", { lang: "ko" }, plain(text));
  const { spans, verdict } = explanation;
  const mark = (part, { weight }) => {
    const strength = Math.abs(weight) > Math.abs(spans[0].weight) / 2 ? "strong" : "";
    return h(`mark.${weight > 0 ? "block" : "pass"}.${strength}`, { title: weight.toFixed(2) }, part);
  };
  return [
    h("p.bubble", { lang: "ko" }, marked(text, spans, mark)),
    h("p.legend.quiet",
      h("span", h("mark.block", say("forSpam")), " ", h("mark.pass", say("forHam"))),
      h("span", verdict.reasons.map((reason) => say(`reason.${reason}`)).join(" · "))),
  ];
}
