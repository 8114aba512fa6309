// The score, as channels by frames. Only the part in view is on the page.

import { element } from "../site.js";
import { memberKey, memberTitle } from "./cast.js";
import { note } from "./table.js";

/** As in inspector.css. */
const FRAME_PIXELS = 22;
const MARGIN_FRAMES = 10;

function placed(made, properties) {
  for (const [name, value] of Object.entries(properties)) made.style.setProperty(`--${name}`, value);
  return made;
}

export class Score {
  /** `open` shows a member. */
  constructor(panel, content, members, open) {
    Object.assign(this, { panel, content, members, open });
    this.channels = [...new Set(content.spans.map((span) => span.channel))].sort((one, other) => one - other);
    this.cells = element("div");
    this.playheads = element("div");
    const names = element("div", { className: "channels" }, ["", ...this.channels].map((it) => element("span", {}, it === 0 ? "Script" : String(it))));
    const grid = placed(element("div", { className: "frames" }, this.cells, this.playheads), { frames: content.frames, rows: this.channels.length + 1 });
    const about = `${content.name}, ${content.frames} ${content.frames === 1 ? "frame" : "frames"}${content.is_cut ? "; only its start is shown" : ""}`;
    panel.replaceChildren(note(about), element("div", { className: "score" }, names, grid));
    panel.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(panel);
  }

  #draw() {
    const first = Math.max(Math.floor(this.panel.scrollLeft / FRAME_PIXELS) - MARGIN_FRAMES, 1);
    const last = Math.min(first + Math.ceil(this.panel.clientWidth / FRAME_PIXELS) + 2 * MARGIN_FRAMES, this.content.frames);
    if (this.drawn === `${first} ${last}`) return;
    this.drawn = `${first} ${last}`;
    const labels = new Map(this.content.labels);
    const head = (frame) => {
      const label = labels.get(frame);
      const text = label ? `▾${label}` : frame === 1 || frame % 5 === 0 ? String(frame) : "";
      return placed(element("span", { className: label ? "head label" : "head", title: `Frame ${frame} ${label ?? ""}` }, text), { from: frame });
    };
    const bar = (span) => {
      const member = this.members.get(memberKey(span));
      const name = memberTitle(member ?? span);
      const title = `Frames ${span.from} to ${span.to}: member ${name}${span.channel ? `, ink ${span.ink}` : ""}`;
      const made = element("button", { className: "span", title, onclick: () => member && this.open(member) }, name);
      return placed(made, { from: span.from, length: span.to - span.from + 1, row: this.channels.indexOf(span.channel) + 1, hue: (span.member * 47) % 360 });
    };
    const heads = Array.from({ length: Math.max(last - first + 1, 0) }, (_, place) => head(first + place));
    this.cells.replaceChildren(...heads, ...this.content.spans.filter((span) => span.to >= first && span.from <= last).map(bar));
  }

  /** The old and the new build's frames, or null. */
  setPlayheads([old, current]) {
    const line = (side, frame) => frame && placed(element("div", { className: `playhead-of ${side}`, title: `The ${side} playhead` }), { from: frame });
    this.playheads.replaceChildren(...[old !== current && line("old", old), line("new", current)].filter(Boolean));
    const x = ((current ?? old ?? 0) - 1) * FRAME_PIXELS;
    const { scrollLeft, clientWidth } = this.panel;
    if (x >= 0 && (x < scrollLeft || x > scrollLeft + clientWidth - 100)) this.panel.scrollLeft = x - clientWidth / 3;
  }
}
