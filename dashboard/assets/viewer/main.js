// The viewer: shows the chosen step of the film strip on the stage, and keeps the view in the URL.

import { url } from "../site.js";
import { Camera } from "./camera.js";
import { MaskForm } from "./masks.js";
import { probe } from "./probe.js";

const MODES = ["side", "slider", "blink", "diff"];
const BLINK_MS = 600;

const $ = (selector) => document.querySelector(selector);
const stage = $("#stage");
const pane = (side) => stage.querySelector(`.pane.${side}`);
const image = (side) => pane(side).querySelector("img");
const steps = () => [...document.querySelectorAll("#strip [data-step]")];

const asked = new URLSearchParams(location.search);
let mode = MODES.includes(asked.get("mode")) ? asked.get("mode") : "side";
/** The frame on the stage, and the step of the strip that holds it. */
let frame = stage.dataset.frame;
let step = null;
let region = -1;
let urlTimer;

const camera = new Camera(stage, () => {
  $("#zoom-fit").textContent = `${Math.round(camera.view.scale * 100)}%`;
  // Browsers limit how often the address may change.
  clearTimeout(urlTimer);
  urlTimer = setTimeout(writeUrl, 150);
});
const masks = new MaskForm(() => show(frame));

function writeUrl() {
  const set = (address, name, value) =>
    value ? address.searchParams.set(name, value) : address.searchParams.delete(name);
  const here = new URL(location.href);
  const view = camera.chosen;
  set(here, "frame", frame);
  set(here, "mode", mode !== "side" && mode);
  set(here, "view", view && [view.scale, view.x, view.y].map((n) => +n.toFixed(3)).join("_"));
  history.replaceState(null, "", here);
  for (const link of document.querySelectorAll("a[data-keeps-mode]")) {
    const address = new URL(link.href);
    set(address, "mode", mode !== "side" && mode);
    link.href = address;
  }
}

/** Puts a picture in a pane. The old one goes at once, so that it never stands under a new name. */
async function load(side, path) {
  const sheet = pane(side).querySelector(".sheet");
  const size = pane(side).querySelector(".size");
  if (path && image(side)?.getAttribute("src") === url(path)) return;
  image(side)?.remove();
  pane(side).dataset.state = path ? "loading" : "absent";
  size.textContent = "";
  if (!path) return;
  const picture = Object.assign(new Image(), { src: url(path), alt: pane(side).dataset.alt, draggable: false });
  sheet.prepend(picture);
  const isWhole = await picture.decode().then(() => true, () => false);
  if (!picture.isConnected) return;
  pane(side).dataset.state = isWhole ? "shown" : "lost";
  picture.style.setProperty("--own-width", picture.naturalWidth);
  if (isWhole) size.textContent = `${picture.naturalWidth} × ${picture.naturalHeight}`;
  measure();
}

function measure() {
  const pictures = [image("old"), image("new")].filter((picture) => picture?.naturalWidth);
  if (pictures.length === 0) return;
  const [widths, heights] = [pictures.map((p) => p.naturalWidth), pictures.map((p) => p.naturalHeight)];
  camera.world = { width: Math.max(...widths), height: Math.max(...heights) };
  stage.classList.toggle("unequal", widths[0] !== widths.at(-1) || heights[0] !== heights.at(-1));
  camera.apply();
}

function drawMarks() {
  const marks = [
    ...JSON.parse($("#strip").dataset.masks).map((rect) => ["mask", rect]),
    ...step.regions.map((rect) => ["region", rect]),
    ...(masks.draft ? [["mask draft", masks.draft]] : []),
  ];
  for (const layer of stage.querySelectorAll(".marks")) {
    layer.replaceChildren(
      ...marks.map(([className, rect]) => {
        const box = Object.assign(document.createElement("div"), { className });
        for (const [side, value] of Object.entries(rect)) box.style.setProperty(`--box-${side}`, value);
        return box;
      }),
    );
  }
  stage.classList.toggle("drawing", masks.isOpen);
}

/** Shows the step that holds a frame. */
function show(name) {
  const holds = (button) => JSON.parse(button.dataset.step).frames.includes(name);
  const button = steps().find(holds) ?? steps()[0];
  step = JSON.parse(button.dataset.step);
  if (name !== frame) region = -1;
  frame = step.frames.includes(name) ? name : step.frames[0];
  for (const other of steps()) other.ariaCurrent = other === button ? "true" : null;
  const strip = $("#strip");
  strip.scrollLeft = button.offsetLeft - (strip.clientWidth - button.offsetWidth) / 2;
  $("#step-title").textContent = button.title;
  $("#next-region").disabled = step.regions.length === 0;

  // With a side missing there is nothing to lay one picture over.
  const isPair = Boolean(step.old && step.new);
  stage.dataset.mode = isPair ? mode : "side";
  for (const choice of document.querySelectorAll("button[data-mode]")) {
    choice.ariaPressed = String(choice.dataset.mode === stage.dataset.mode);
    choice.disabled = !isPair && choice.dataset.mode !== "side";
  }
  const path = (digest) => digest && `/api/v1/pictures/${digest}?visible=true`;
  const difference = `/api/v1/pictures/${step.new}/difference/${step.old}?tolerance=${stage.dataset.tolerance}`;
  load("old", path(step.old));
  load("new", path(step.new));
  load("diff", stage.dataset.mode === "diff" && difference);
  drawMarks();
  writeUrl();
}

function moveStep(by) {
  const all = steps();
  const next = all[all.findIndex((button) => button.ariaCurrent) + by];
  (next ?? $(by > 0 ? "#later-frames" : "#earlier-frames"))?.click();
}

function setMode(chosen) {
  mode = chosen;
  show(frame);
}

const actions = {
  "previous-frame": () => moveStep(-1),
  "next-frame": () => moveStep(1),
  "next-mode": () => setMode(MODES[(MODES.indexOf(mode) + 1) % MODES.length]),
  "zoom-in": () => camera.zoom(1),
  "zoom-out": () => camera.zoom(-1),
  "zoom-fit": () => camera.look(null),
  "next-region": () => camera.frame(step.regions[++region % step.regions.length]),
  "show-boxes": (button) => {
    button.ariaPressed = String(!stage.classList.toggle("no-boxes"));
  },
};

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.step) show(JSON.parse(button.dataset.step).frames[0]);
  else if (button?.dataset.mode) setMode(button.dataset.mode);
  else actions[button?.id]?.(button);
});
document.addEventListener("refreshed", () => show(frame));

const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
addEventListener(
  "keydown",
  (event) => {
    if (!event.shiftKey || !ARROWS[event.key] || event.target.matches("input, select")) return;
    event.preventDefault();
    camera.pan(...ARROWS[event.key].map((sign) => 60 * sign));
  },
  { capture: true },
);

// The pointer: reads colours, and drags a mask, the slider or the pictures.

const split = $("#split");
const applySplit = () => stage.style.setProperty("--split", `${split.value}%`);
split.addEventListener("input", applySplit);
applySplit();

function pixelOf(event, port) {
  const point = camera.pointOf(event, port);
  const { width, height } = camera.world;
  const [x, y] = [Math.floor(point.x), Math.floor(point.y)];
  const nearest = { x: Math.min(Math.max(x, 0), width - 1), y: Math.min(Math.max(y, 0), height - 1) };
  return { ...nearest, isInside: nearest.x === x && nearest.y === y };
}

/** What a drag that starts with this event does at each move. */
function dragFor(start, port) {
  if (masks.isOpen) {
    const from = pixelOf(start, port);
    return (event) => masks.span(from, pixelOf(event, port));
  }
  const box = port.getBoundingClientRect();
  const isOnSplit = Math.abs(start.clientX - box.left - (box.width * split.value) / 100) < 20;
  if (stage.dataset.mode === "slider" && (isOnSplit || !camera.chosen)) {
    return (event) => {
      split.value = (100 * (event.clientX - box.left)) / box.width;
      applySplit();
    };
  }
  let last = start;
  return (event) => {
    camera.pan(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  };
}

for (const port of stage.querySelectorAll(".port")) {
  let drag = null;
  const follow = (event) => {
    drag?.(event);
    const pixel = pixelOf(event, port);
    stage.style.setProperty("--pointer-x", pixel.x);
    stage.style.setProperty("--pointer-y", pixel.y);
    stage.classList.toggle("pointed", pixel.isInside);
    probe($("#readout"), [image("old"), image("new")], pixel.isInside && pixel);
  };
  port.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    port.setPointerCapture(event.pointerId);
    drag = dragFor(event, port);
    follow(event);
  });
  port.addEventListener("pointermove", follow);
  port.addEventListener("lostpointercapture", () => (drag = null));
  port.addEventListener("dblclick", (event) => {
    if (camera.chosen) camera.look(null);
    else camera.look({ ...camera.pointOf(event, port), scale: Math.max(8, 2 * camera.view.scale) });
  });
  // A plain wheel still scrolls the page. A pinch on a touchpad comes as Ctrl and the wheel.
  let turned = 0;
  port.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    turned += event.deltaY;
    if (Math.abs(turned) < 20) return;
    camera.zoom(-Math.sign(turned), camera.pointOf(event, port));
    turned = 0;
  });
}

setInterval(() => stage.dataset.mode === "blink" && stage.classList.toggle("blinked"), BLINK_MS);

const [scale, x, y] = (asked.get("view") ?? "").split("_").map(Number);
if (scale > 0 && scale <= 48 && x >= 0 && y >= 0) camera.chosen = { scale, x, y };
show(frame);
