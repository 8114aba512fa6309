// The form for a new mask, whose rectangle is dragged on the picture or typed.

import { changeMasks } from "../review.js";

const SIDES = ["x", "y", "width", "height"];

export class MaskForm {
  /** `redraw` is called whenever the draft changes. */
  constructor(redraw) {
    this.redraw = redraw;
    this.form = document.getElementById("mask-form");
    this.toggle = document.getElementById("draw-mask");
    if (!this.form) return;
    this.toggle.addEventListener("click", () => this.#open(!this.isOpen));
    this.form.addEventListener("input", redraw);
    this.form.addEventListener("reset", () => this.#open(false));
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#save();
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && this.isOpen) this.form.reset();
    });
  }

  get isOpen() {
    return Boolean(this.form) && !this.form.hidden;
  }

  /** The rectangle so far, if it has an area. */
  get draft() {
    if (!this.isOpen) return null;
    const rect = Object.fromEntries(SIDES.map((side) => [side, Number(this.form.elements[side].value)]));
    return rect.width > 0 && rect.height > 0 ? rect : null;
  }

  /** Makes the draft cover two pixels and all between them. */
  span(from, to) {
    const rect = {
      x: Math.min(from.x, to.x),
      y: Math.min(from.y, to.y),
      width: Math.abs(from.x - to.x) + 1,
      height: Math.abs(from.y - to.y) + 1,
    };
    for (const side of SIDES) this.form.elements[side].value = rect[side];
    this.redraw();
  }

  #open(isOpen) {
    this.form.hidden = !isOpen;
    this.toggle.ariaPressed = String(isOpen);
    this.redraw();
  }

  async #save() {
    if (this.form.ariaBusy) return;
    const { scope, note } = this.form.elements;
    const { target, case: name } = JSON.parse(this.form.dataset.case);
    const mask = { target, case: scope.value === "case" ? name : null, rect: this.draft, note: note.value };
    this.form.ariaBusy = "true";
    if (await changeMasks("POST", "/masks", mask, "Mask saved")) this.form.reset();
    this.form.ariaBusy = null;
  }
}
