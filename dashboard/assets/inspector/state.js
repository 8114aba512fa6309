// The live state of both builds: the playhead, the sprites, the globals and the call stack.

import { quote } from "../shell.js";
import { element } from "../site.js";
import { countUntil, momentOf } from "../viewer/time.js";
import { cell, note, table, valueRows } from "./table.js";

const INKS = {
  0: "copy", 1: "transparent", 2: "reverse", 3: "ghost", 4: "not copy", 5: "not transparent", 6: "not reverse", 7: "not ghost", 8: "matte", 9: "mask",
  32: "blend", 33: "add pin", 34: "add", 35: "subtract pin", 36: "background transparent", 37: "lightest", 38: "subtract", 39: "darkest",
};

/** The state that holds for a frame's number or a moment. Those that last come first, in order. */
export function stateAt(states, frame) {
  const moment = momentOf(frame);
  const lasting = countUntil(states, 0, (state) => (state.at ? 1 : 0));
  const taken = states.slice(lasting).findLast((state) => state.at === frame.replace(/ \(\d+\)$/, ""));
  const timeOf = (state) => (state.at ? Infinity : moment ? state.millis : state.picture);
  return taken ?? states[countUntil(states, moment ? moment.millis : Number(frame), timeOf) - 1];
}

const COLUMNS = {
  Member: (it, nameOf) => [it.library > 1 ? `${it.member} of cast ${it.library}` : it.member, nameOf(it)].filter(Boolean).join(" "),
  Ink: (it) => `${it.ink} ${INKS[it.ink] ?? ""}`,
  Box: (it) => `${it.width}×${it.height} at ${it.x}, ${it.y}${it.visible ? "" : ", hidden"}${it.puppet ? ", puppet" : ""}`,
  Colours: (it) => `${it.fore} on ${it.back}`,
};

/** The topmost sprite that covers the middle of a changed region. */
const channelsUnder = (state, regions) =>
  regions.map(({ x, y, width, height }) => spritesAt(state, { x: x + width / 2, y: y + height / 2 })[0]?.channel);

/** Those that hold a point, the topmost first. */
export function spritesAt(state, point) {
  const holds = ({ x, y, width, height, visible }) => visible && point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
  return state?.sprites?.filter(holds).reverse() ?? [];
}

function spriteRows(known, { outline, nameOf, regions }) {
  const under = known.flatMap((state) => channelsUnder(state, regions));
  const channels = [...new Set(known.flatMap((state) => state.sprites.map((it) => it.channel)))].sort((one, other) => one - other);
  return channels.map((channel) => {
    const sides = known.map((state) => state.sprites.find((it) => it.channel === channel));
    const cells = Object.values(COLUMNS).map((text) => cell(sides.map((it) => it && text(it, nameOf))));
    const marks = under.includes(channel) ? { className: "under-change", title: "It lies under a changed region" } : {};
    const row = element("tr", marks, element("th", { scope: "row" }, String(channel)), cells);
    row.dataset.channel = channel;
    row.addEventListener("pointerenter", () => outline(sides.filter(Boolean)));
    row.addEventListener("pointerleave", () => outline([]));
    return row;
  });
}

function howToAsk(frame) {
  const { target, case: name } = document.getElementById("inspector").dataset;
  const words = ["--target=" + quote(JSON.parse(target)), "--at", quote(frame.replace(/ \(\d+\)$/, "")), "--", document.getElementById("inspector").dataset.run, quote(JSON.parse(name))];
  const button = element("button", { className: "quiet" }, "Copy the command");
  button.dataset.copy = `framelab inspect ${words.join(" ")}`;
  return note(element("code", {}, "framelab inspect"), " takes it at any moment. ", button);
}

function whereElse(insides, frame) {
  const others = [...new Set(insides.new.states.filter((it) => it.at && it.at !== frame && !it.problem).map((it) => it.at))];
  const link = (at) => {
    const address = new URL(location.href);
    address.searchParams.set("frame", at);
    return element("a", { href: address }, at);
  };
  return others.length > 0 && note("It was taken at ", others.flatMap((at, place) => [place > 0 && ", ", link(at)]), ".");
}

/** `states` are the old and the new one at a frame, where they are known. */
export function statePanel(insides, states, frame, hooks) {
  const known = states.filter((state) => state && !state.problem);
  const problems = states.map((state, side) => state?.problem && note(`The ${side ? "new" : "old"} build gave no state: ${state.problem}.`));
  if (known.length === 0) {
    return element("div", {}, problems, !states.some(Boolean) && [note("The engine's state at this frame is not known."), whereElse(insides, frame), howToAsk(frame)]);
  }
  const isAlone = known.length === 1 && !document.querySelector("#stage.alone") && !problems.some(Boolean);
  const row = (name, text) => element("tr", {}, element("th", { scope: "row" }, name), cell(known.map(text)));
  const globals = valueRows(known.map((state) => state.globals));
  return element(
    "div",
    {},
    problems,
    isAlone && note(`Only the ${known[0] === states[1] ? "new" : "old"} build's state is known here.`),
    table("Playhead", [], [row("Movie", (it) => it.movie), row("Frame", (it) => String(it.frame)), row("Call stack", (it) => it.stack.join("\n") || "no handler is running")]),
    table("Sprites", ["Sprite", ...Object.keys(COLUMNS)], spriteRows(known, hooks)),
    globals.length > 0 && table("Globals", [], globals),
  );
}
