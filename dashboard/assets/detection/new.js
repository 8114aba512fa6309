// Proposes an entry for a folder or a report, again whenever a detail changes, and saves it.

import { api, toast, url } from "../site.js";
import { Folder } from "./folder.js";
import { labels } from "./labels.js";

/** A proposal takes about ten; more means that a file keeps changing. */
const MAX_ROUNDS = 200;
const TYPING_PAUSE_MS = 300;

const byId = (id) => document.getElementById(id);
const form = byId("details");
const invitation = byId("chosen").textContent;

let folder = null;
let entry = null;
let turn = 0;
let timer;

function show(part) {
  for (const id of ["waiting", "failure", "proposal"]) byId(id).hidden = id !== part;
  byId("result").ariaBusy = "false";
  const kilobytes = folder && (folder.bytesSent / 1000).toFixed(1);
  byId("sent").textContent = folder ? `${kilobytes} kB of the game was sent` : "";
}

function fail(error) {
  byId("failure").querySelector("span").textContent = error.message;
  show("failure");
}

/** Makes whatever is shown or under way out of date, so that it cannot be saved. */
function invalidate() {
  clearTimeout(timer);
  entry = null;
  byId("result").ariaBusy = "true";
  return ++turn;
}

async function propose() {
  const mine = invalidate();
  const report = byId("report").value.trim();
  if (!folder && !report) return show("waiting");
  const { platform, language, engine } = form.elements;
  const details = {
    ...labels(form),
    platform: platform.value || null,
    language: language.value === "?" ? null : language.value,
    engine: engine.value,
    files: new FormData(form).getAll("file"),
  };
  try {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const source = folder ? { folder: folder.sent } : { report };
      const { needs, proposal } = await api("POST", "/catalogue/proposals", { details, ...source });
      if (mine !== turn) return;
      if (proposal) return present(proposal);
      await Promise.all(needs.map((need) => folder.supply(need)));
      if (mine !== turn) return;
    }
    throw new Error("the files changed while they were read; choose the folder again");
  } catch (error) {
    if (mine === turn) fail(error);
  }
}

function present(proposal) {
  entry = proposal.entry;
  for (const key of ["title", "game_id", "engine", "version"]) {
    form.elements[key].placeholder = entry[key] ?? "404 for 4.0.4";
  }
  byId("warnings").replaceChildren(...proposal.warnings.map(warning));
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  byId("notes").replaceChildren(...proposal.notes.map(item));
  for (const [id, text] of [["entry-lines", proposal.cpp], ["title-lines", proposal.title_cpp]]) {
    byId(id).querySelector("pre").textContent = text;
    byId(id).querySelector("button").dataset.copy = text;
  }
  byId("title-lines").querySelector(".remark").hidden = !proposal.title_listed;
  show("proposal");
}

function warning({ message }) {
  const notice = byId("warning").content.cloneNode(true);
  notice.querySelector("span").textContent = message;
  return notice;
}

function use(chosen) {
  folder = chosen;
  const files = folder?.sent.files ?? [];
  const count = files.length === 1 ? "1 file" : `${files.length} files`;
  byId("chosen").textContent = folder ? `${folder.sent.name || "Dropped"}: ${count}` : invitation;
  byId("own-files").hidden = !folder;
  byId("paths").replaceChildren(...files.slice(0, 500).map(({ path }) => new Option(path)));
  for (const input of form.elements.file) input.value = "";
  if (folder) byId("report").value = "";
}

async function choose(read) {
  const mine = invalidate();
  try {
    const chosen = await read();
    if (mine !== turn) return;
    use(chosen);
    await propose();
  } catch (error) {
    use(null);
    fail(error);
  }
}

function proposeSoon() {
  invalidate();
  timer = setTimeout(propose, TYPING_PAUSE_MS);
}

byId("folder").addEventListener("change", ({ target }) => {
  if (target.files.length > 0) choose(() => Folder.picked(target.files));
});

// A folder that misses the box must not make the browser leave the page.
const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") choose(() => Folder.dropped(event.dataTransfer.items));
  });
}

byId("report").addEventListener("input", () => {
  use(null);
  byId("folder").value = "";
  proposeSoon();
});
form.addEventListener("input", proposeSoon);
form.addEventListener("submit", (event) => event.preventDefault());

byId("save").addEventListener("click", async () => {
  if (!entry) return;
  try {
    const { edition } = await api("POST", "/editions", entry);
    location.assign(url(`/catalogue/editions/${edition}`));
  } catch (error) {
    toast(error.message, { isError: true });
  }
});
