// Tables that hold an old and a new value in one cell, and mark those that differ.

import { element } from "../site.js";

/** `sides` are the texts of the sides that are known, the old one first. */
export function cell(sides, absent = "none") {
  const [was, is] = [sides[0] ?? absent, sides.at(-1) ?? absent];
  if (was === is) return element("td", {}, is);
  return element("td", { className: "differs" }, element("del", {}, was), " ", element("ins", {}, is));
}

export function table(caption, heads, rows) {
  const head = element("thead", {}, element("tr", {}, heads.map((text) => element("th", { scope: "col" }, text))));
  return element("table", {}, element("caption", {}, caption), heads.length > 0 && head, element("tbody", {}, rows));
}

/** A row for each name in some objects of texts, those that differ first. */
export function valueRows(sides, most = 300) {
  const names = [...new Set(sides.flatMap(Object.keys))].sort();
  const texts = (name) => sides.map((side) => (Object.hasOwn(side, name) ? side[name] : undefined));
  const differs = (name) => texts(name)[0] !== texts(name).at(-1);
  const row = (name) => element("tr", {}, element("th", { scope: "row" }, name), cell(texts(name), "not set"));
  const rows = [...names.filter(differs), ...names.filter((name) => !differs(name))].slice(0, most).map(row);
  return names.length > most ? [...rows, element("tr", {}, element("td", { colSpan: 2 }, `and ${names.length - most} more`))] : rows;
}

export const note = (...content) => element("p", { className: "padded small muted" }, ...content);
