// The film strip: puts the chosen step on the stage.

import * as stage from "./stage.js";

const $ = (selector) => document.querySelector(selector);
const steps = () => [...document.querySelectorAll("#strip [data-step]")];

let frame = $("#stage").dataset.frame;

/** Shows the step that holds a frame. */
function show(name) {
  const holds = (button) => JSON.parse(button.dataset.step).frames.includes(name);
  const button = steps().find(holds) ?? steps()[0];
  const step = JSON.parse(button.dataset.step);
  frame = step.frames.includes(name) ? name : step.frames[0];
  for (const other of steps()) other.ariaCurrent = other === button ? "true" : null;
  const strip = $("#strip");
  strip.scrollLeft = button.offsetLeft - (strip.clientWidth - button.offsetWidth) / 2;
  $("#step-title").textContent = button.title;
  stage.show({ ...step, frame });
}

function move(by) {
  const all = steps();
  const next = all[all.findIndex((button) => button.ariaCurrent) + by];
  (next ?? $(by > 0 ? "#later-frames" : "#earlier-frames"))?.click();
}

export function start() {
  stage.onButtons({ "previous-frame": () => move(-1), "next-frame": () => move(1) });
  document.addEventListener("click", (event) => {
    const step = event.target.closest("[data-step]")?.dataset.step;
    if (step) show(JSON.parse(step).frames[0]);
  });
  document.addEventListener("refreshed", () => show(frame));
  show(frame);
}
