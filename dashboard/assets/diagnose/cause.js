// Offers a bug report or a command: on the clipboard where the browser allows, and in a box.

import { quote } from "../shell.js";
import { request, toast } from "../site.js";

async function offerToCopy(text) {
  const box = document.getElementById("to-paste");
  const field = box.querySelector("textarea");
  box.hidden = false;
  field.value = text;
  field.rows = Math.min(12, text.split("\n").length + 3);
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  } catch {
    field.select();
  }
}

document.getElementById("bug-report").addEventListener("click", async ({ currentTarget }) => {
  try {
    const answer = await (await request(currentTarget.dataset.from)).json();
    await offerToCopy(answer.markdown);
  } catch (error) {
    toast(`No bug report: ${error.message}`, { isError: true });
  }
});

document.getElementById("commands").addEventListener("click", ({ target: button, currentTarget }) => {
  const { run } = currentTarget.dataset;
  const [target, name] = ["target", "case"].map((key) => JSON.parse(currentTarget.dataset[key]));
  if (button.dataset.command === "repro") {
    const page = `${location.origin}${location.pathname}?${new URLSearchParams({ target, case: name })}`;
    offerToCopy(`framelab repro ${quote(page)}`);
  } else if (button.dataset.command === "bisect") {
    offerToCopy(`framelab bisect --run ${run} --target=${quote(target)} --repo . --build 'make' -- ${quote(name)}`);
  }
});
