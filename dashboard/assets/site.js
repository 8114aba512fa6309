// What every page has: keys, the theme switch, live regions and calls to the API.

const root = document.documentElement;

/** A path of the site, with its prefix. */
export const url = (path) => root.dataset.base + path;

/** Calls the API, and throws its message if it refuses. */
export async function api(method, path, body) {
  const response = await fetch(url(`/api/v1${path}`), {
    method,
    headers: body ? { "content-type": "application/json" } : {},
    body: body && JSON.stringify(body),
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `the server answered ${response.status}`);
  return answer;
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
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || turn !== refreshes) return;
  for (const region of document.querySelectorAll("[data-region][id]")) {
    const next = fresh.getElementById(region.id);
    if (!next || next.isEqualNode(region) || (spareBusy && isBusy(region))) continue;
    const focused = region.contains(document.activeElement) && document.activeElement.id;
    region.replaceWith(next);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("refreshed"));
}

/** Whether swapping a region would disturb what the user is doing. */
function isBusy(region) {
  const active = document.activeElement;
  const isTyped = [...region.querySelectorAll("input")].some((i) => i.value !== i.defaultValue);
  const isAimedAt = region.querySelector("form:hover") !== null;
  return isTyped || isAimedAt || (region.contains(active) && (!active.id || active.matches("input, select")));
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
  const at = rows.indexOf(document.activeElement);
  rows[at < 0 ? 0 : at + step]?.focus();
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
  const control = [...document.querySelectorAll("[data-key]")].find((candidate) =>
    candidate.dataset.key.split(" ").includes(event.key),
  );
  if (control) {
    event.preventDefault();
    if (control.matches(field)) control.focus();
    else if (!(event.repeat && control.form)) control.click();
  } else if (event.key === "j" || event.key === "k") {
    stepRow(event.key === "j" ? 1 : -1);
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
