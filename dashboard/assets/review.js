// Sends decisions and masks, and shows their effect without leaving the page.

import { api, refresh, toast } from "./site.js";

const DONE = { approved: "Approved", rejected: "Rejected", undecided: "Took back the decision on" };

/** `request.seen` says what the page showed. The server refuses if a colleague has decided since. */
async function decide(request, form) {
  try {
    const { changes, seen } = await api("POST", "/reviews", request);
    form?.reset();
    await refresh().catch(() => {});
    const undo = { label: "Undo", run: () => decide({ decision: "undecided", changes, seen }) };
    const count = `${changes.length} ${changes.length === 1 ? "change" : "changes"}`;
    toast(`${DONE[request.decision]} ${count}.`, {
      action: request.decision === "undecided" ? undefined : undo,
    });
  } catch (error) {
    toast(`Not saved: ${error.message}`, { isError: true });
    await refresh().catch(() => {});
  }
}

/** Adds or removes a mask, and says whether that worked. */
export async function changeMasks(method, path, body, done) {
  try {
    await api(method, path, body);
  } catch (error) {
    toast(`Not saved: ${error.message}`, { isError: true });
    return false;
  }
  await refresh().catch(() => {});
  toast(`${done}, and the verdicts judged again.`);
  return true;
}

document.addEventListener("click", (event) => {
  const id = event.target.closest("[data-remove-mask]")?.dataset.removeMask;
  if (id && event.detail < 2) changeMasks("DELETE", `/masks/${id}`, undefined, "Mask removed");
});

// A button says what it decides on in `data-on`, as the API takes it.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-review]")) return;
  event.preventDefault();
  const button = event.submitter;
  if (!button?.dataset.on || form.ariaBusy) return;
  form.ariaBusy = "true";
  const note = form.elements.note?.value ?? "";
  const seen = Number(form.closest("[data-seen]").dataset.seen);
  await decide({ ...JSON.parse(button.dataset.on), decision: button.value, note, seen }, form);
  form.ariaBusy = null;
});

// In the inbox the next group moves up under the pointer, so a double click would decide that one too.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[data-on]")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target.matches("[data-on]")) event.preventDefault();
  // Enter in a note would press the form's first button, which decides.
  if (event.key === "Enter" && !event.isComposing && event.target.matches("[data-review] input")) {
    event.preventDefault();
    event.target.blur();
  }
});
