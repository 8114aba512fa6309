// Draws the lanes of the time line. The page's labels say which there are, and how high.

import { countUntil, nameOf } from "./time.js";

const WINDOW_MS = 100;
/** The lab's scale of loudness: anything under the first is not heard. */
const [QUIET, FULL] = [30, 90];
const TICKS_MS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 10_800].map((seconds) => 1000 * seconds);
const TICK_PIXELS = 70;

export function drawTimeline(timeline, playback) {
  const canvas = timeline.querySelector("canvas");
  const { width, height, top } = canvas.getBoundingClientRect();
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const xOf = (millis) => (millis / Math.max(playback.end, 1)) * width;
  // The canvas lends its style, since a variable's own value may name both themes.
  const use = (name) => {
    canvas.style.color = `var(--${name})`;
    pen.fillStyle = getComputedStyle(canvas).color;
  };
  const mark = (from, to, y, high) => pen.fillRect(Math.min(xOf(from), width - 2), y, Math.max(xOf(to - from), 2), high);
  const ticks = (events, y, high) => {
    for (const x of new Set(events.map((it) => Math.floor(xOf(it.millis))))) pen.fillRect(Math.min(x, width - 1), y, 1.5, high);
  };
  const loudness = (side, y, high) => {
    use("amber");
    pen.globalAlpha = 0.25;
    for (const { from, to } of playback.differences.filter((it) => it.track === "sound")) mark(from, to, y, high);
    pen.globalAlpha = 1;
    use(side === playback.new ? "accent" : "muted");
    const windowOf = (x) => Math.floor((x / width) * (playback.end / WINDOW_MS));
    for (let x = 0; x < width; x++) {
      const level = Math.max(0, ...side.loudness.slice(windowOf(x), Math.max(windowOf(x + 1), windowOf(x) + 1)));
      const bar = (high * Math.max(level - QUIET, 0)) / (FULL - QUIET);
      pen.fillRect(x, y + high - bar, 1, bar);
    }
  };
  const lanes = {
    differences(y, high) {
      for (const { track, from, to } of playback.differences) {
        use({ picture: "red", sound: "amber" }[track] ?? "purple");
        mark(from, to, track === "picture" ? y : y + high / 2, high / 2);
      }
    },
    input(y, high) {
      use("blue");
      ticks(playback.input, y, high);
    },
    log(y, high) {
      use("muted");
      if (playback.old) ticks(playback.old.log, y, high / 2);
      use("accent");
      ticks(playback.new.log, playback.old ? y + high / 2 : y, playback.old ? high / 2 : high);
    },
    old: (y, high) => playback.old && loudness(playback.old, y, high),
    new: (y, high) => loudness(playback.new, y, high),
    times(y, high) {
      const every = TICKS_MS[countUntil(TICKS_MS, TICK_PIXELS, xOf)] ?? playback.end;
      use("muted");
      pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
      for (let millis = 0; every > 0 && xOf(millis) < width - 30; millis += every) {
        pen.fillRect(xOf(millis), y, 1, 4);
        pen.fillText(nameOf(millis).slice(0, -4), xOf(millis) + 3, y + high - 3);
      }
    },
  };
  for (const label of timeline.querySelectorAll("[data-lane]")) {
    const box = label.getBoundingClientRect();
    use("sunken");
    if (label.dataset.lane !== "times") pen.fillRect(0, box.top - top, width, box.height);
    lanes[label.dataset.lane](box.top - top, box.height);
  }
}
