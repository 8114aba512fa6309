// The records of an engine's own state traces, at the frame on the stage.

import { element } from "../site.js";
import { momentOf } from "../viewer/time.js";
import { note, table, valueRows } from "./table.js";

const MAX_DEPTH = 8;
const parsed = new WeakMap();

function records(trace) {
  const read = (line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  };
  if (!parsed.has(trace)) parsed.set(trace, trace.text.split("\n").flatMap(read));
  return parsed.get(trace);
}

/** A record's values by paths such as `globals.score`. */
function flat(value, path = [], into = {}) {
  if (value === null || typeof value !== "object" || path.length === MAX_DEPTH) into[path.join(".") || "the record"] = JSON.stringify(value);
  else for (const [key, inner] of Object.entries(value)) flat(inner, [...path, key], into);
  return into;
}

/** By its own `millis` in a playthrough, and otherwise by its `frame` or its place. Undated ones belong to the end. */
function recordAt(all, frame) {
  const moment = momentOf(frame);
  if (moment) return all.some((it) => it?.millis >= 0) ? all.findLast((it) => it?.millis <= moment.millis) : all.at(-1);
  const numberOf = (record, place) => record?.frame ?? place + 1;
  return all.findLast((it, place) => String(numberOf(it, place)) === frame) ?? all.findLast((it, place) => numberOf(it, place) <= Number(frame));
}

export function tracePanel(insides, frame) {
  const panel = ({ name }) => {
    const traces = [insides.old, insides.new].flatMap((side) => side.traces.filter((it) => it.name === name));
    const sides = traces.map((trace) => recordAt(records(trace), frame));
    if (sides.every((it) => it === undefined)) return note(`${name} has no record for this frame.`);
    return table(name, [], valueRows(sides.map((it) => (it === undefined ? {} : flat(it)))));
  };
  return element("div", {}, insides.new.traces.map(panel));
}
