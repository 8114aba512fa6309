// What every page has: keys, the theme switch, live regions and calls to the API.

import { swap } from "./swap.js";

const root = document.documentElement;

/** A path of the site, with its prefix. */
export const url = (path) => root.dataset.base + path;

/** Fetches an address, and throws a message for people if that fails or is refused. */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? `the server answered with error ${response.status}`);
}

/** Calls the API. */
export async function api(method, path, body) {
  const response = await request(url(`/api/v1${path}`), {
    method,
    headers: body ? { "content-type": "application/json" } : {},
    body: body && JSON.stringify(body),
  });
  if (response.status === 204) return {};
  return response.json().catch(() => {
    throw new Error("the server's answer broke off");
  });
}

/** A new element. Children that are strings become text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

let toastTimer;

/** Shows a message for a while, with a button if `action` is `{ label, run }`. */
export function toast(message, { action, isError = false } = {}) {
  const box = document.getElementById("toast");
  box.replaceChildren(message);
  box.classList.toggle("error", isError);
  if (action) {
    const button = document.createElement("button");
    button.textContent = action.label;
    button.addEventListener("click", action.run);
    box.append(button);
  }
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 10_000);
}

let refreshes = 0;

/** Fetches this page again, and swaps in each `[data-region][id]` that has changed. */
export async function refresh({ spareBusy = false } = {}) {
  // One that a decision asked for overtakes a routine one, and never the other way round.
  const turn = spareBusy ? refreshes : ++refreshes;
  const fresh = new DOMParser().parseFromString(await (await request(location.href)).text(), "text/html");
  if (turn !== refreshes) return;
  if (fresh.getElementById("comparing")) {
    await new Promise((resolve) => setTimeout(resolve, 300));
    return refresh({ spareBusy });
  }
  for (const region of document.querySelectorAll("[data-region][id]")) {
    const next = fresh.getElementById(region.id);
    if (next && !next.isEqualNode(region) && !(spareBusy && isBusy(region))) swap(region, next);
  }
  document.dispatchEvent(new Event("refreshed"));
}

/** Whether swapping a region would move something from under the user's pointer or pen. */
function isBusy(region) {
  const active = document.activeElement;
  return region.querySelector("form:hover") !== null || (region.contains(active) && active.matches("input, select"));
}

/** While the page has a `[data-live]` element, refreshes it that many seconds apart. */
async function follow() {
  const asked = [...document.querySelectorAll("[data-live]")].map((live) => Number(live.dataset.live) || 2);
  if (asked.length === 0) return;
  await new Promise((resolve) => setTimeout(resolve, 1000 * Math.min(...asked)));
  if (!document.hidden) await refresh({ spareBusy: true }).catch(() => {});
  follow();
}
follow();

function stepRow(step) {
  const rows = [...document.querySelectorAll("[data-row]")].filter((row) => row.offsetParent);
  const active = document.activeElement;
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = rows.filter((row) => active.compareDocumentPosition(row) & side);
  (active === document.body ? rows[0] : beyond.at(step > 0 ? 0 : -1))?.focus();
}

/** The key as `data-key` names it. Only Shift makes a capital: Caps Lock must not turn `a` into `A`. */
function keyOf({ key, shiftKey }) {
  if (key === " ") return "Space";
  return key.length > 1 ? key : shiftKey ? key.toUpperCase() : key.toLowerCase();
}

// A key presses the control that names it in `data-key`, so every key has a visible control.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (document.querySelector("dialog[open]")) return;
  const field = "textarea, select, input:not([type=checkbox], [type=radio], [type=range])";
  if (event.target.matches(field)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key.startsWith("Arrow") && event.target.matches("input")) return;
  const key = keyOf(event);
  if (key === "Space" && event.target.matches("button:focus-visible, summary, [type=checkbox]")) return;
  const control = [...document.querySelectorAll("[data-key]")].find((candidate) =>
    candidate.dataset.key.split(" ").includes(key),
  );
  if (control) {
    event.preventDefault();
    if (control.matches(field)) control.focus();
    else if (!(event.repeat && control.form)) control.click();
  } else if (key === "j" || key === "k") {
    stepRow(key === "j" ? 1 : -1);
  }
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

document.addEventListener("click", async (event) => {
  const text = event.target.closest("[data-copy]")?.dataset.copy;
  if (text === undefined) return;
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  } catch {
    toast("The browser allows copying only on HTTPS or localhost.", { isError: true });
  }
});

document.getElementById("show-keys").addEventListener("click", () => {
  document.getElementById("keys").showModal();
});

document.getElementById("switch-theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  try {
    localStorage.setItem("framelab-theme", root.dataset.theme);
  } catch {
    // Without storage the choice lasts for this page.
  }
});
