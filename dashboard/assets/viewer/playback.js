// Two plays on one time line, as the API gives them, and what they show at a moment.
//
// A place on the line is `{ millis, turn }`. Several pictures can come in one millisecond; without
// a turn it is the last of them.

import { countUntil, momentOf, nameOf } from "./time.js";

/** A click stays marked for so long. */
const CLICK_MS = 1500;

export class Playback {
  constructor(data) {
    Object.assign(this, data);
    this.sides = [data.old, data.new].filter(Boolean);
    this.end = Math.max(...this.sides.map((side) => side.millis));
    this.starts = [...new Set(this.differences.map((it) => it.from))];
    this.measured = new Map(this.changes.map((it) => [`${it.old} ${it.new}`, it]));
  }

  /** How many pictures come in a millisecond, on the side that has more. */
  #turns(millis) {
    return Math.max(...this.sides.map(({ times }) => countUntil(times, millis) - countUntil(times, millis - 1)));
  }

  #shown(side, { millis, turn = Infinity }) {
    if (!side || millis > side.millis) return null;
    const count = Math.min(countUntil(side.times, millis), countUntil(side.times, millis - 1) + turn + 1);
    return this.pictures[side.shown[count - 1]] ?? null;
  }

  /** What the stage shows at a place. */
  step(place) {
    const pair = { old: this.#shown(this.old, place), new: this.#shown(this.new, place) };
    const isLast = (place.turn ?? Infinity) >= this.#turns(place.millis) - 1;
    const frame = nameOf(place.millis) + (isLast ? "" : ` (${place.turn + 1})`);
    // A judgement may rest on other pictures than the kept ones, where the lab has them.
    const isHere = (it) => it.frame === frame || (isLast && momentOf(it.frame)?.millis === place.millis && it.new === pair.new);
    const change = this.measured.get(`${pair.old} ${pair.new}`) ?? this.changes.findLast(isHere);
    const input = this.input[countUntil(this.input, place.millis, (it) => it.millis) - 1];
    const click = input && place.millis - input.millis <= CLICK_MS ? input.place : null;
    return { ...pair, frame, change, click, regions: change?.regions ?? [] };
  }

  /** The tracks that differ at a time. */
  differing(millis) {
    const holds = ({ from, to }) => from === millis || (from < millis && (millis < to || to === this.end));
    return [...new Set(this.differences.filter(holds).map((it) => it.track))];
  }

  /** The place of the next picture of either side, or of the one before; null if there is none. */
  neighbour({ millis, turn = Infinity }, way) {
    const turns = this.#turns(millis);
    const next = Math.min(turn, turns - 1) + way;
    if (next >= 0 && next < turns) return { millis, turn: next };
    const near = ({ times }) => times[way > 0 ? countUntil(times, millis) : countUntil(times, millis - 1) - 1];
    const times = this.sides.map(near).filter((time) => time !== undefined);
    if (times.length === 0) return null;
    return way > 0 ? { millis: Math.min(...times), turn: 0 } : { millis: Math.max(...times) };
  }

  /** The start of a difference, at the picture that differs if that millisecond has several. */
  placeOf(millis) {
    const turns = Array.from({ length: Math.min(this.#turns(millis), 1000) }, (_, turn) => ({ millis, turn }));
    const differs = (place) => this.#shown(this.old, place) !== this.#shown(this.new, place);
    return (this.old && turns.findLast(differs)) || { millis };
  }
}
