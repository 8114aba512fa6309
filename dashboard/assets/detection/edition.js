// Edits, removes and restores the edition of the page.

import { api, toast, url } from "../site.js";
import { labels, numberOrNull } from "./labels.js";

const byId = (id) => document.getElementById(id);
const { name, revision, entry: json } = byId("edition").dataset;
const entry = JSON.parse(json);
const editor = byId("editor");

async function change(method, path, body) {
  try {
    const { edition } = await api(method, path, body);
    location.replace(url(`/catalogue/editions/${edition}`));
  } catch (error) {
    toast(error.message, { isError: true });
  }
}

function editedFile(row) {
  const value = (field) => row.querySelector(`[name=${field}]`).value;
  return {
    ...JSON.parse(row.dataset.file),
    name: value("name"),
    prefix: value("prefix"),
    md5: value("md5") || null,
    size: numberOrNull(value("size")),
  };
}

byId("edit")?.addEventListener("click", () => {
  editor.hidden = false;
  editor.elements.title.focus();
});
const listed = [...document.querySelectorAll("#files .file")];
byId("add-file")?.addEventListener("click", () => {
  const row = listed[0].cloneNode(true);
  row.dataset.file = JSON.stringify({ bytes: entry.files[0].bytes });
  for (const input of row.querySelectorAll("input")) input.value = input.name === "prefix" ? "f" : "";
  byId("files").append(row);
  row.querySelector("input").focus();
});
byId("files")?.addEventListener("click", ({ target }) => {
  if (target.name !== "drop") return;
  target.closest(".file").remove();
  byId("add-file").focus();
});
editor?.addEventListener("reset", () => {
  byId("files").replaceChildren(...listed);
  editor.hidden = true;
});
editor?.addEventListener("submit", (event) => {
  event.preventDefault();
  const files = [...editor.querySelectorAll(".file")].map(editedFile);
  const edited = { ...entry, ...labels(editor), files };
  change("PUT", `/editions/${name}`, { revision: Number(revision), entry: edited });
});

// Removing asks no question, since the page that follows can put it back.
byId("remove")?.addEventListener("click", () => change("DELETE", `/editions/${name}`));
byId("restore")?.addEventListener("click", () => change("POST", `/editions/${name}/restore`));
