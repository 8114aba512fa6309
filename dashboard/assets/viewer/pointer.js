// The pointer on the stage: it reads colours, and drags a mask, the slider or the pictures.

const $ = (selector) => document.querySelector(selector);

/** `onPixel` gets the pixel under the pointer, or false. */
export function followPointer(stage, camera, masks, onPixel) {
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
      onPixel(pixel.isInside && pixel);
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
}
