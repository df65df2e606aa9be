// Builds elements. Strings only ever become text nodes, so a message is never markup or a link.

import { language } from "./words.js";

export const $ = (selector) => document.querySelector(selector);

/** `h("p.quiet", { lang: "ko" }, "text")`. The properties are optional, and falsy children are left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Leaves what has not changed alone, so that a refresh takes no focus, selection or typing. */
export function fill(parent, ...children) {
  const fresh = [...h("div", ...children).childNodes];
  if (fresh.length === parent.childNodes.length && fresh.every((node, i) => node.isEqualNode(parent.childNodes[i]))) return;
  const focused = parent.contains(document.activeElement) && document.activeElement.name;
  parent.replaceChildren(...fresh);
  if (focused) parent.querySelector(`[name="${CSS.escape(focused)}"]`)?.focus();
}

/** Direction controls can make one address read as another. */
export const plain = (text) => text.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd");

/** `text` with each span, counted in code points, replaced by what `mark` makes of it. */
export function marked(text, spans, mark) {
  const points = [...plain(text)];
  const parts = [];
  let at = 0;
  for (const span of [...spans].sort((a, b) => a.start - b.start)) {
    parts.push(points.slice(at, span.start).join(""), mark(points.slice(span.start, span.end).join(""), span));
    at = span.end;
  }
  return [...parts, points.slice(at).join("")];
}

export const line = (text) => h("span.line", { lang: "ko" }, plain(text));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const when = (at) =>
  new Date(at).toLocaleString(language, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** A button that its `key` presses too. */
export function button(kind, key, label, onclick) {
  const element = h(`button.${kind}`, { type: "button", name: key ?? label, onclick }, key && h("kbd", key), label);
  if (key) element.setAttribute("aria-keyshortcuts", key);
  return element;
}

/** Opens a dialog, and resolves to whether it was confirmed. */
export function confirmed(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

let fading;
export function notify(words, kind = "") {
  Object.assign($("#notice"), { textContent: words, className: kind });
  clearTimeout(fading);
  fading = setTimeout(() => ($("#notice").textContent = ""), kind ? 8000 : 2000);
}
