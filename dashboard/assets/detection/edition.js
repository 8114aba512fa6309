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

function editedFile(row, index) {
  const value = (field) => row.querySelector(`[name=${field}]`).value;
  return {
    ...entry.files[index],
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
editor?.addEventListener("reset", () => {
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
