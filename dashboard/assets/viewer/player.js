// The player: one clock for two plays. The stage never shows one side's picture beside the other's
// from another moment: a pair that is late is waited for, or passed over.

import { api, element } from "../site.js";
import { Playback } from "./playback.js";
import { Sound } from "./sound.js";
import * as stage from "./stage.js";
import { countUntil, momentOf, nameOf } from "./time.js";
import { drawTimeline } from "./timeline.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];
/** While it plays, so many pairs are fetched ahead, at least so many milliseconds apart on the wall clock. */
const [AHEAD, AHEAD_MS] = [3, 33];
const RECENT_LINES = 4;
const SEEK_KEYS = { ArrowLeft: -1000, ArrowRight: 1000, ArrowDown: -1000, ArrowUp: 1000 };

const $ = (selector) => document.querySelector(selector);
let playback;
let sound;
let speed = 1;
/** The place that is wanted on the stage. */
let wanted = { millis: 0 };
let isLoading = false;
/** While it plays: the wall clock's time at a moment of the play. */
let origin = null;

function describe(step, millis) {
  const words = { picture: "the pictures differ", sound: "the sound differs", timing: "one play has ended", log: "the log differs", state: "the state differs" };
  if (step.change?.pixels) words.picture = `${step.change.pixels.toLocaleString("en")} ${step.change.pixels === 1 ? "pixel differs" : "pixels differ"}`;
  const tracks = playback.differing(millis).filter((track) => track !== "picture" || step.old !== step.new || step.change);
  const otherwise = step.old === step.new ? "the same" : step.old && step.new ? "within the threshold and its masks" : "not compared";
  return playback.old ? tracks.map((track) => words[track]).join(", ") || otherwise : "";
}

function listRecent(list, events, millis, classOf = () => "") {
  const count = countUntil(events, millis, (it) => it.millis);
  const line = (event) =>
    element("div", { className: `line ${classOf(event)}` }, element("span", { className: "at" }, nameOf(event.millis)), element("span", { className: "text", title: event.text }, event.text));
  if (list.dataset.count === String(count)) return;
  list.dataset.count = count;
  list.replaceChildren(...events.slice(Math.max(count - RECENT_LINES, 0), count).map(line));
}

function display(place) {
  const { millis } = place;
  const step = playback.step(place);
  stage.show({ ...step, isPassing: origin !== null || place.isPassing });
  const words = describe(step, millis);
  $("#step-title").replaceChildren(element("strong", { id: "moment" }, step.frame), ` of ${nameOf(playback.end)}`, words && `: ${words}`);
  listRecent($("#recent-input"), playback.input, millis);
  listRecent($("#recent-log"), playback.log, millis, (event) => event.side ?? "");
  if (!playback.old) return;
  const { starts } = playback;
  const passed = countUntil(starts, millis);
  const all = `${starts.length} ${starts.length === 1 ? "difference" : "differences"}`;
  $("#difference-place").textContent = starts[passed - 1] === millis ? `${passed} of ${all}` : all;
  $("#previous-difference").disabled = !(starts[0] < millis);
  $("#next-difference").disabled = passed === starts.length;
}

/** Shows a place once its pictures are there. Places that are asked for meanwhile give way to the last. */
async function go(place) {
  wanted = { ...place, millis: Math.min(Math.max(Math.round(place.millis), 0), playback.end) };
  $("#seek").value = wanted.millis;
  $("#seek").ariaValueText = nameOf(wanted.millis);
  $("#timeline").style.setProperty("--playhead", wanted.millis / Math.max(playback.end, 1));
  if (isLoading) return;
  isLoading = true;
  for (let shown = null; shown !== wanted; ) {
    shown = wanted;
    await stage.prepare(playback.step(shown));
    display(shown);
    if (origin) fetchAhead(wanted.millis);
  }
  isLoading = false;
}

function fetchAhead(millis) {
  for (let pair = 0; pair < AHEAD && millis < playback.end; pair++) {
    millis = onGrid(Math.max(millis + AHEAD_MS * speed, (playback.neighbour({ millis }, 1)?.millis ?? Infinity) + AHEAD_MS * speed - 1));
    if (millis <= playback.end) stage.prepare(playback.step({ millis }));
  }
}

/** The times that are shown while it plays lie on a grid, so that they are those that were fetched. */
const onGrid = (millis) => Math.floor(Math.floor(millis / (AHEAD_MS * speed)) * AHEAD_MS * speed + 0.5);

const clock = () => origin.millis + (performance.now() - origin.wall) * speed;

function tick(mine) {
  if (origin !== mine) return;
  const millis = clock();
  if (millis >= playback.end) return seek({ millis: playback.end });
  sound.follow(millis, speed);
  if (onGrid(millis) > wanted.millis) go({ millis: onGrid(millis) });
  requestAnimationFrame(() => tick(mine));
}

function setPlaying(isPlaying) {
  origin = isPlaying ? { millis: wanted.millis, wall: performance.now() } : null;
  $("#play").ariaLabel = isPlaying ? "Pause" : "Play";
  if (origin) tick(origin);
  else sound.follow(wanted.millis, 0);
}

/** Pauses at a place, if there is one. */
function seek(place) {
  setPlaying(false);
  if (place) go(place);
}

/** Goes to a time, and plays on from there if it was playing. */
function jump(millis) {
  go({ millis, isPassing: true });
  setPlaying(origin !== null);
}

function changeSpeed(by) {
  speed = SPEEDS[SPEEDS.indexOf(speed) + by] ?? speed;
  $("#speed").textContent = `${speed}×`;
  setPlaying(origin !== null);
}

function goToDifference(way) {
  const { starts } = playback;
  const millis = starts[way > 0 ? countUntil(starts, wanted.millis) : countUntil(starts, wanted.millis - 1) - 1];
  seek(millis !== undefined && playback.placeOf(millis));
}

const soundButtons = () => [...document.querySelectorAll("[data-sound]")];

function hear(side) {
  for (const button of soundButtons()) button.ariaPressed = String(button.dataset.sound === side);
  sound.choose(side);
}

function hearNext() {
  const sides = ["", "new", "old"].filter((side) => !side || playback[side]?.has_sound);
  hear(sides[(sides.indexOf(sound.side) + 1) % sides.length]);
}

/** Both logs as one. A line that only one side prints says which. */
function mergedLog({ old, new: current }) {
  const texts = [old, current].map((side) => new Set(side?.log.map((it) => it.text)));
  const gone = old?.log.filter((it) => !texts[1].has(it.text)).map((it) => ({ ...it, side: "old" })) ?? [];
  const own = current.log.map((it) => (!old || texts[0].has(it.text) ? it : { ...it, side: "new" }));
  return [...gone, ...own].sort((one, other) => one.millis - other.millis);
}

function tell(problem) {
  Object.assign($("#playback-problem"), { textContent: problem, hidden: !problem });
}

const redraw = () => drawTimeline($("#timeline"), playback);

async function load() {
  try {
    const data = await api("GET", stage.casePath("playback"));
    playback = new Playback({ ...data, log: mergedLog(data) });
  } catch (error) {
    tell(`The play cannot be shown: ${error.message}.`);
    return false;
  }
  tell(playback.problems.map((problem) => `Not all is shown: ${problem}.`).join(" "));
  $("#seek").max = playback.end;
  for (const button of soundButtons().filter((it) => it.dataset.sound)) {
    button.disabled = !playback[button.dataset.sound]?.has_sound;
  }
  redraw();
  return true;
}

export async function start() {
  sound = new Sound($("#sound"));
  if (!(await load())) return;
  stage.onButtons({
    play() {
      if (origin) return seek({ millis: wanted.millis });
      if (wanted.millis >= playback.end) go({ millis: 0 });
      setPlaying(true);
    },
    "previous-frame": () => seek(playback.neighbour(wanted, -1)),
    "next-frame": () => seek(playback.neighbour(wanted, 1)),
    "previous-difference": () => goToDifference(-1),
    "next-difference": () => goToDifference(1),
    slower: () => changeSpeed(-1),
    faster: () => changeSpeed(1),
    "next-sound": hearNext,
  });
  for (const button of soundButtons()) button.addEventListener("click", () => hear(button.dataset.sound));
  $("#seek").addEventListener("input", ({ target }) => jump(Number(target.value)));
  // After a drag the arrows step through the pictures again; from the keyboard they move by seconds.
  $("#seek").addEventListener("pointerup", ({ target }) => target.blur());
  $("#seek").addEventListener("keydown", (event) => {
    if (!SEEK_KEYS[event.key]) return;
    event.preventDefault();
    jump(wanted.millis + SEEK_KEYS[event.key]);
  });
  // A hidden page gets no ticks, and the sound would go on alone.
  document.addEventListener("visibilitychange", () => document.hidden && origin && seek({ millis: wanted.millis }));
  let masks = $("#judged").dataset.masks;
  document.addEventListener("refreshed", async () => {
    if (masks !== (masks = $("#judged").dataset.masks) && (await load())) go(wanted);
  });
  new ResizeObserver(redraw).observe($("#timeline"));
  new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

  const first = playback.opens_at ?? playback.new.times.at(-1) ?? 0;
  go(momentOf(stage.asked.get("frame")) ?? playback.placeOf(first));
  // Where the sound is what differs, the play is to be heard.
  hear(playback.differing(first).includes("sound") && playback.new.has_sound ? "new" : "");
}
