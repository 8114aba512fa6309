// The stage: a pair of pictures in one of four modes, with boxes on them. It keeps the view in the URL.

import { element } from "../site.js";
import { Camera } from "./camera.js";
import { MaskForm } from "./masks.js";
import { picture } from "./pictures.js";
import { followPointer } from "./pointer.js";
import { probe } from "./probe.js";

const MODES = ["side", "slider", "blink", "diff"];
const BLINK_MS = 600;
/** Browsers limit how often the address may change. */
const URL_MS = 400;

const $ = (selector) => document.querySelector(selector);
const stage = $("#stage");
const pane = (side) => stage.querySelector(`.pane.${side}`);
const image = (side) => pane(side).querySelector("img");

export const asked = new URLSearchParams(location.search);
/** The API's path for a part of the case that the page shows. */
export const casePath = (part) => `${stage.dataset.api}/${part}?${stage.dataset.query}`;
/** Fires "shown" with the step, and "pointed" with a pixel or false. */
export const events = new EventTarget();

let mode = MODES.includes(asked.get("mode")) ? asked.get("mode") : "side";
/** `{ frame, old, new, regions }`, and perhaps the `click` that came last. */
let step = null;
let outlines = [];
let region = -1;
let urlTimer = null;
let urlWritten = -URL_MS;

const camera = new Camera(stage, () => {
  $("#zoom-fit").textContent = `${Math.round(camera.view.scale * 100)}%`;
  updateUrl();
});
const masks = new MaskForm(() => step && drawMarks());

function updateUrl() {
  const wait = urlWritten + URL_MS - performance.now();
  if (wait <= 0) writeUrl();
  else urlTimer ??= setTimeout(writeUrl, wait);
}

function writeUrl() {
  clearTimeout(urlTimer);
  [urlTimer, urlWritten] = [null, performance.now()];
  const set = (address, name, value) =>
    value ? address.searchParams.set(name, value) : address.searchParams.delete(name);
  const here = new URL(location.href);
  const view = camera.chosen;
  if (step) set(here, "frame", step.frame);
  set(here, "mode", mode !== "side" && mode);
  set(here, "view", view && [view.scale, view.x, view.y].map((n) => +n.toFixed(3)).join("_"));
  history.replaceState(null, "", here);
  for (const link of document.querySelectorAll("a[data-keeps-mode]")) {
    const address = new URL(link.href);
    set(address, "mode", mode !== "side" && mode);
    link.href = address;
  }
}

/** With a side missing there is nothing to lay one picture over. */
const modeOf = (pair) => (pair.old && pair.new ? mode : "side");

/** Each pane's picture for a pair, which starts to load. */
function picturesOf(pair) {
  const path = (digest) => digest && `/api/v1/pictures/${digest}?visible=true`;
  const difference = `/api/v1/pictures/${pair.new}/difference/${pair.old}?tolerance=${stage.dataset.tolerance}`;
  const paths = { old: path(pair.old), new: path(pair.new), diff: modeOf(pair) === "diff" && difference };
  return Object.entries(paths).map(([side, it]) => [side, it && picture(side, it)]);
}

/** Resolves once a pair can be shown without a wait. */
export const prepare = (pair) => Promise.all(picturesOf(pair).map(([, entry]) => entry?.ready));

/** Puts a picture in a pane. The old one goes at once, so that it never stands under a new name. */
function put(side, entry) {
  if (image(side) !== entry?.image) {
    image(side)?.remove();
    if (entry) pane(side).querySelector(".sheet").prepend(Object.assign(entry.image, { alt: pane(side).dataset.alt }));
  }
  pane(side).dataset.state = entry ? entry.state : "absent";
  const { naturalWidth: width, naturalHeight: height } = entry?.image ?? {};
  pane(side).querySelector(".size").textContent = entry?.state === "shown" ? `${width} × ${height}` : "";
  if (entry?.state === "loading") entry.ready.then(() => image(side) === entry.image && put(side, entry));
  else if (entry) entry.image.style.setProperty("--own-width", width);
  measure();
}

function measure() {
  const pictures = [image("old"), image("new")].filter((it) => it?.naturalWidth);
  if (pictures.length === 0) return;
  const [widths, heights] = [pictures.map((p) => p.naturalWidth), pictures.map((p) => p.naturalHeight)];
  const world = { width: Math.max(...widths), height: Math.max(...heights) };
  stage.classList.toggle("unequal", widths[0] !== widths.at(-1) || heights[0] !== heights.at(-1));
  if (world.width === camera.world.width && world.height === camera.world.height) return;
  camera.world = world;
  camera.apply();
}

function drawMarks() {
  const marks = [
    ...JSON.parse($("#judged").dataset.masks).map((rect) => ["mask", rect]),
    ...step.regions.map((rect) => ["region", rect]),
    ...outlines.map((rect) => ["outline", rect]),
    ...(step.click ? [["click", { x: step.click[0], y: step.click[1], width: 1, height: 1 }]] : []),
    ...(masks.draft ? [["mask draft", masks.draft]] : []),
  ];
  const box = ([className, rect]) => {
    const made = element("div", { className });
    for (const side of ["x", "y", "width", "height"]) made.style.setProperty(`--box-${side}`, rect[side]);
    return made;
  };
  for (const layer of stage.querySelectorAll(".marks")) layer.replaceChildren(...marks.map(box));
  stage.classList.toggle("drawing", masks.isOpen);
}

/** Draws boxes round some sprites, until it is called again. */
export function outline(rects) {
  outlines = rects;
  if (step) drawMarks();
}

export function show(next) {
  if (next.frame !== step?.frame) region = -1;
  step = next;
  $("#next-region").disabled = step.regions.length === 0;
  stage.dataset.mode = modeOf(step);
  for (const choice of document.querySelectorAll("button[data-mode]")) {
    choice.ariaPressed = String(choice.dataset.mode === stage.dataset.mode);
    choice.disabled = !(step.old && step.new) && choice.dataset.mode !== "side";
  }
  for (const [side, entry] of picturesOf(step)) put(side, entry || undefined);
  drawMarks();
  if (step.isPassing) updateUrl();
  else writeUrl();
  events.dispatchEvent(new CustomEvent("shown", { detail: step }));
}

function setMode(chosen) {
  mode = chosen;
  if (step) show({ ...step, isPassing: false });
}

/** Runs an action when the button of its id is pressed. */
export function onButtons(actions) {
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button && Object.hasOwn(actions, button.id)) actions[button.id](button);
  });
}

onButtons({
  "next-mode": () => setMode(MODES[(MODES.indexOf(mode) + 1) % MODES.length]),
  "zoom-in": () => camera.zoom(1),
  "zoom-out": () => camera.zoom(-1),
  "zoom-fit": () => camera.look(null),
  "next-region": () => camera.frame(step.regions[++region % step.regions.length]),
  "show-boxes": (button) => {
    button.ariaPressed = String(!stage.classList.toggle("no-boxes"));
  },
});
for (const choice of document.querySelectorAll("button[data-mode]")) {
  choice.addEventListener("click", () => setMode(choice.dataset.mode));
}
followPointer(stage, camera, masks, (pixel) => {
  probe($("#readout"), [image("old"), image("new")], pixel);
  events.dispatchEvent(new CustomEvent("pointed", { detail: pixel }));
});
setInterval(() => stage.dataset.mode === "blink" && stage.classList.toggle("blinked"), BLINK_MS);

const [scale, x, y] = (asked.get("view") ?? "").split("_").map(Number);
if (scale > 0 && scale <= 48 && x >= 0 && y >= 0) camera.chosen = { scale, x, y };
