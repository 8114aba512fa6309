// One zoom and one position, which every pane of the stage shares.

const STEPS = [0.125, 0.25, 0.5, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48];
const MARGIN = 12;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  /** The size that holds both pictures. */
  world = { width: 1, height: 1 };
  /** `{ scale, x, y }` with the picture's point at the centre, or null to fit the pane. */
  chosen = null;

  constructor(stage, onMove) {
    this.stage = stage;
    this.onMove = onMove;
    new ResizeObserver(() => this.apply()).observe(this.#port);
  }

  get #port() {
    return this.stage.querySelector(".pane.new .port");
  }

  /** A whole number where it enlarges, so that all pixels come out the same size. */
  get #fit() {
    const { clientWidth, clientHeight } = this.#port;
    const room = Math.min(
      (clientWidth - MARGIN) / this.world.width,
      (clientHeight - MARGIN) / this.world.height,
    );
    return room >= 1 ? Math.min(Math.floor(room), STEPS.at(-1)) : Math.max(room, 0.01);
  }

  get view() {
    return this.chosen ?? { scale: this.#fit, x: this.world.width / 2, y: this.world.height / 2 };
  }

  /** Where the pictures' top left corner is in a pane. */
  get #corner() {
    const { scale, x, y } = this.view;
    return {
      left: Math.round(this.#port.clientWidth / 2 - x * scale),
      top: Math.round(this.#port.clientHeight / 2 - y * scale),
    };
  }

  apply() {
    const { scale } = this.view;
    const { left, top } = this.#corner;
    const { width, height } = this.world;
    for (const [name, value] of Object.entries({ scale, left, top, width, height })) {
      this.stage.style.setProperty(`--${name}`, value);
    }
    this.stage.classList.toggle("reduced", scale < 1);
    this.stage.classList.toggle("zoomed", this.chosen !== null);
    this.onMove();
  }

  look(view) {
    this.chosen = view && {
      scale: clamp(view.scale, STEPS[0], STEPS.at(-1)),
      x: clamp(view.x, 0, this.world.width),
      y: clamp(view.y, 0, this.world.height),
    };
    this.apply();
  }

  /** The point of the pictures, in their pixels, that a pointer event in a pane is over. */
  pointOf(event, port) {
    const box = port.getBoundingClientRect();
    const { left, top } = this.#corner;
    const { scale } = this.view;
    return { x: (event.clientX - box.left - left) / scale, y: (event.clientY - box.top - top) / scale };
  }

  /** Zooms a step in (1) or out (-1), and keeps `fixed` where it is on the screen. */
  zoom(direction, fixed = this.view) {
    const { scale: from, x, y } = this.view;
    const scale = direction > 0 ? STEPS.find((s) => s > from) : STEPS.findLast((s) => s < from);
    if (direction < 0 && !(scale > this.#fit)) return this.look(null);
    if (!scale) return;
    const keep = from / scale;
    this.look({ scale, x: fixed.x + (x - fixed.x) * keep, y: fixed.y + (y - fixed.y) * keep });
  }

  /** Moves the pictures by so many pixels of the screen. */
  pan(dx, dy) {
    if (!this.chosen) return;
    const { scale, x, y } = this.chosen;
    this.look({ scale, x: x - dx / scale, y: y - dy / scale });
  }

  /** Fills most of the pane with a rectangle. */
  frame({ x, y, width, height }) {
    const room = 0.8 * Math.min(this.#port.clientWidth / width, this.#port.clientHeight / height);
    const scale = STEPS.findLast((step) => step <= Math.min(room, 16)) ?? STEPS[0];
    this.look({ scale: Math.max(scale, this.#fit), x: x + width / 2, y: y + height / 2 });
  }
}
