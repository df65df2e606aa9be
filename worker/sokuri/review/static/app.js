// The frame: the token, the tabs, the keyboard, and a status poll that keeps the open view fresh.

import { ask } from "./api.js";
import { BlockedView } from "./blocked.js";
import { $, notify } from "./dom.js";
import { PairsView } from "./pairs.js";
import { SpamView } from "./spam.js";
import { TryView } from "./try.js";
import { language, say } from "./words.js";

const POLL_MS = 1500;
const PUNCTUATION = { BracketLeft: "[", BracketRight: "]", Slash: "/" };

const views = { spam: new SpamView(), blocked: new BlockedView(), pairs: new PairsView(), try: new TryView() };
const names = Object.keys(views);
let open, timer;

function route() {
  if (location.hash.startsWith("#token=")) {
    sessionStorage.token = location.hash.slice("#token=".length);
    history.replaceState(null, "", "#spam");
  }
  const wanted = location.hash.slice(1);
  open = sessionStorage.token ? (names.includes(wanted) ? wanted : "spam") : null;
  $("#sign-in").hidden = Boolean(open);
  $("nav").hidden = !open;
  for (const name of names) {
    $(`#view-${name}`).hidden = name !== open;
    $(`nav [href="#${name}"]`).ariaCurrent = name === open ? "page" : null;
  }
  if (open) poll(true);
  else $("#sign-in input").focus();
}

async function poll(isEntering = false) {
  const view = views[open];
  const show = (state) => Object.assign($("#connection"), { className: state, textContent: say(state) });
  try {
    if (!view || (document.hidden && !isEntering)) return;
    const tracked = view.decisions?.tracked ?? [];
    const status = await ask("status", { receipts: tracked.map(({ receipt }) => receipt) });
    tracked.forEach((entry, index) => (entry.progress = status.progress[index]));
    show(status.loading ? "loading" : status.model ? "live" : "noModel");
    $("#connection").title = status.model ?? "";
    $("#campaign-count").textContent = status.campaigns ? status.campaigns.toLocaleString() : "";
    $("#pair-count").textContent = status.pairs ? status.pairs.toLocaleString() : "";
    view.decisions?.draw();
    await view.refresh(status, isEntering);
  } catch (error) {
    if (error.cause !== "token") return show("offline");
    sessionStorage.removeItem("token");
    $("#connection").textContent = "";
    notify(error.message, "error");
    route();
  } finally {
    clearTimeout(timer);
    timer = setTimeout(poll, POLL_MS);
  }
}

function press(event) {
  if (!open || event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  if (event.target.matches("input, textarea")) return event.key === "Escape" && event.target.blur();
  // With a Korean layout the H key types ㅗ, so other than ASCII a key goes by its place.
  const place = PUNCTUATION[event.code] ?? event.code.replace(/^(Key|Digit)/, "");
  const key = /^[!-~]$/.test(event.key) ? event.key.toUpperCase() : place;
  const step = { "[": names.length - 1, "]": 1 }[key];
  const shortcut = $(`#view-${open} [aria-keyshortcuts="${CSS.escape(key)}"]`);
  const action = step
    ? () => (location.hash = names[(names.indexOf(open) + step) % names.length])
    : (views[open].keys[key] ?? shortcut?.click.bind(shortcut));
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // a held key must not label the whole queue
}

document.documentElement.lang = language;
document.title = say("name");
for (const element of document.querySelectorAll("[data-words]")) element.textContent = say(element.dataset.words);
for (const element of document.querySelectorAll("[data-hint]")) element.placeholder = element.ariaLabel = say(element.dataset.hint);

$("#sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.token = event.target.token.value.trim();
  event.target.reset();
  route();
};
addEventListener("hashchange", route);
addEventListener("keydown", press);
addEventListener("decided", () => poll());
route();
