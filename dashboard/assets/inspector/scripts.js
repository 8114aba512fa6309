// The movie's scripts, in colour, and a search through them.

import { element } from "../site.js";
import { memberKey, memberTitle } from "./cast.js";
import { note } from "./table.js";

const KEYWORDS = `on end if then else repeat while with to down in exit next return set put into after before global property instance
  factory method macro case of otherwise tell go play the and or not mod contains starts sprite cast member field when`.split(/\s+/);
const TOKENS = new RegExp(`(?<comment>--.*)|(?<string>"[^"]*"?)|(?<symbol>#\\w+|\\b\\d+(?:\\.\\d+)?\\b)|(?<keyword>\\b(?:${KEYWORDS.join("|")})\\b)`, "gi");
const MAX_LINES = 5000;

/** A line as pieces of `[class, start, end]`. */
function pieces(line) {
  const found = [];
  let at = 0;
  for (const { 0: text, index, groups } of line.matchAll(TOKENS)) {
    found.push(["", at, index], [Object.keys(groups).find((kind) => groups[kind]), index, (at = index + text.length)]);
  }
  return [...found, ["", at, line.length]];
}

function coloured(line, pattern) {
  const hits = pattern ? [...line.matchAll(pattern)].map((hit) => [hit.index, hit.index + hit[0].length]) : [];
  return pieces(line).map(([className, start, end]) => {
    const cuts = [start, ...hits.flat().filter((at) => at > start && at < end), end];
    const part = (from, place) => {
      const text = line.slice(from, cuts[place + 1]);
      return text && hits.some((hit) => hit[0] <= from && from < hit[1]) ? element("mark", {}, text) : text;
    };
    return end > start && element("span", { className }, cuts.slice(0, -1).map(part));
  });
}

export class Scripts {
  constructor(list, search, { members, script }) {
    const all = [{ library: 0, member: 0, kind: "movie script", script }, ...members].filter((it) => it.script.trim());
    this.all = all.map((member) => ({ member, lines: member.script.split(/\r\n?|\n/).map((text, place) => ({ text, number: place + 1 })) }));
    this.list = list;
    search.oninput = () => this.#show(search.value.trim());
    search.oninput();
  }

  /** With a text, only the lines that hold it. */
  #show(text) {
    const pattern = text && new RegExp(text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"), "gi");
    let room = MAX_LINES;
    const section = ({ member, lines }) => {
      const wanted = lines.filter((line) => !pattern || line.text.search(pattern) >= 0);
      const shown = wanted.slice(0, Math.max(room, 0));
      room -= wanted.length;
      const row = (line) => element("div", { className: "line" }, element("span", { className: "at" }, String(line.number)), element("span", { className: "sign" }), element("span", {}, coloured(line.text, pattern)));
      const title = element("h3", {}, member.member ? memberTitle(member) : "The movie's own", " ", element("span", { className: "tag" }, member.kind));
      const made = element("section", { className: "script", tabIndex: -1 }, title, element("div", { className: "log" }, shown.map(row)));
      made.dataset.member = memberKey(member);
      return shown.length > 0 && made;
    };
    const sections = this.all.map(section).filter(Boolean);
    const ending = room < 0 ? `${-room} more lines are not shown: search for them.` : sections.length > 0 ? "" : text ? "No script holds that text." : "The movie has no scripts.";
    this.list.replaceChildren(...sections, ...(ending ? [note(ending)] : []));
  }
}
