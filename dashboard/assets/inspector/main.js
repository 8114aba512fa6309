// The inspector: follows the stage, and shows the engine's state and the movie.

import { api, element } from "../site.js";
import { casePath, events, outline } from "../viewer/stage.js";
import { cast, memberKey } from "./cast.js";
import { Score } from "./score.js";
import { Scripts } from "./scripts.js";
import { spritesAt, stateAt, statePanel } from "./state.js";
import { tracePanel } from "./traces.js";

const $ = (selector) => document.querySelector(selector);

let insides = null;
let frame = null;
let regions = [];
let states = [];
let part = "state";
/** The movie on show: `{ name }`, and once it has loaded `{ members, score, scripts }`. */
let movie = null;

function update(hasOtherRegions) {
  if (!insides || frame === null) return;
  const next = [insides.old, insides.new].map((side) => stateAt(side.states, frame));
  const hasTraces = insides.new.traces.length > 0;
  // While a play runs, most pictures leave the state as it was.
  if (!hasTraces && !hasOtherRegions && next.some(Boolean) && next.every((state, side) => state === states[side])) return;
  states = next;
  const hooks = { outline, regions, nameOf: (sprite) => movie?.members?.get(memberKey(sprite))?.name };
  $("#part-state").replaceChildren(hasTraces ? tracePanel(insides, frame) : statePanel(insides, states, frame, hooks));
  updateMovie();
}

/** Loads the movie that the engine is in, once a part of it is asked for. */
async function updateMovie() {
  if (part === "state" || !$("#part-score")) return;
  const name = (states[1]?.movie || states[0]?.movie) ?? movie?.name ?? "";
  if (movie?.name !== name) {
    const mine = (movie = { name });
    const outcome = await api("GET", `${casePath("movie")}&movie=${encodeURIComponent(name)}`).catch((error) => error);
    if (movie !== mine) return;
    if (outcome instanceof Error) movie.problem = `The movie cannot be shown: ${outcome.message}.`;
    else fill(outcome);
    showPart(part);
  }
  movie.score?.setPlayheads(states.map((state) => (state?.movie === name ? state.frame : null)));
}

function fill(content) {
  movie.members = new Map(content.members.map((member) => [memberKey(member), member]));
  movie.scripts = new Scripts($("#scripts"), $("#script-search"), content);
  const open = (member) => {
    showPart(member.script ? "scripts" : "cast");
    reveal($(`#part-${part} [data-member="${memberKey(member)}"]`));
  };
  $("#part-cast").replaceChildren(cast(content, open));
  movie.score = new Score($("#part-score"), content, movie.members, open);
}

function reveal(target) {
  if (!target) return;
  target.focus({ preventScroll: true });
  const panel = target.closest(".part");
  panel.scrollTop += target.getBoundingClientRect().top - panel.getBoundingClientRect().top - 52;
}

function showPart(chosen) {
  part = chosen;
  for (const button of document.querySelectorAll("[data-part]")) button.ariaPressed = String(button.dataset.part === part);
  const problem = part !== "state" && movie?.problem;
  for (const panel of document.querySelectorAll("#inspector .part")) panel.hidden = panel.id !== `part-${part}` || Boolean(problem);
  if ($("#movie-problem")) Object.assign($("#movie-problem"), { hidden: !problem, textContent: problem || "" });
  if ($("#movie-locked")) $("#movie-locked").hidden = part === "state";
  updateMovie();
}

/** Names the sprites under the pointer, the topmost first. */
function point(pixel) {
  const [old, current] = states.map((state) => (pixel ? spritesAt(state, pixel) : []));
  const gone = old?.filter((sprite) => !current.some((it) => it.channel === sprite.channel)) ?? [];
  const name = (sprite) => `sprite ${sprite.channel}, member ${sprite.member}, ink ${sprite.ink}`;
  const names = [...(current ?? []).map(name), ...gone.map((sprite) => `${name(sprite)} (old)`)];
  $("#under").textContent = names.slice(0, 3).join("; over ") + (names.length > 3 ? "; …" : "");
  const channels = new Set([...(current ?? []), ...gone].map((sprite) => String(sprite.channel)));
  for (const row of document.querySelectorAll("#part-state [data-channel]")) row.classList.toggle("pointed", channels.has(row.dataset.channel));
}

export async function start() {
  events.addEventListener("shown", ({ detail }) => {
    const hasOtherRegions = JSON.stringify(regions) !== JSON.stringify(detail.regions);
    ({ frame, regions } = detail);
    update(hasOtherRegions);
  });
  events.addEventListener("pointed", ({ detail }) => point(detail));
  for (const button of document.querySelectorAll("[data-part]")) {
    button.addEventListener("click", () => showPart(button.dataset.part));
  }
  // The key that leads to the search must first bring it into view.
  document.addEventListener("keydown", ({ key, target }) => key === "/" && $("#script-search") && !target.matches("input, textarea") && showPart("scripts"), { capture: true });
  try {
    insides = await api("GET", casePath("states"));
    update();
  } catch (error) {
    $("#part-state").replaceChildren(element("p", { className: "padded muted" }, `The state cannot be shown: ${error.message}.`));
  }
}
