// Talks to the server. The token stays in this tab, and leaves it only in a header.

import { notify } from "./dom.js";
import { say } from "./words.js";

export async function ask(name, body = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" };
  let response, answer;
  try {
    response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body) });
    answer = await response.json();
  } catch {
    throw new Error(say("offline"));
  }
  if (!response.ok) throw new Error(say(`refusal.${answer.cause}`, answer.detail), { cause: answer.cause });
  return answer;
}

/** Like `ask`, but resolves to nothing if a later question has been put by then. */
export function newestOnly() {
  let asked = 0;
  return async (name, body) => {
    const mine = ++asked;
    const answer = await ask(name, body);
    return mine === asked ? answer : undefined;
  };
}

/** Runs one decision at a time: a key pressed meanwhile would fall on something not yet seen. */
export async function deciding(decide) {
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  try {
    await decide();
  } catch (error) {
    notify(error.message, "error");
  } finally {
    document.body.ariaBusy = null;
    dispatchEvent(new Event("decided"));
  }
}
