// The old and the new colour under the pointer.

/** Each image's pixels, read when the pointer first needs them. */
const loaded = new WeakMap();

async function read(src) {
  const file = await (await fetch(src)).blob();
  // A file's gamma or colour profile must not alter the values that the lab compared.
  const bitmap = await createImageBitmap(file, { colorSpaceConversion: "none" });
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, bitmap.width, bitmap.height);
}

async function colourAt(image, x, y) {
  if (!image) return "no frame";
  if (!loaded.has(image)) loaded.set(image, read(image.src).catch(() => null));
  const pixels = await loaded.get(image);
  if (!pixels) return "not loaded";
  if (x >= pixels.width || y >= pixels.height) return "outside";
  const at = 4 * (y * pixels.width + x);
  return [...pixels.data.subarray(at, at + 4)];
}

function show(cell, colour) {
  const swatch = cell.querySelector(".swatch");
  swatch.hidden = !Array.isArray(colour);
  let text = colour;
  if (Array.isArray(colour)) {
    const alpha = colour[3];
    const digits = colour.slice(0, alpha === 255 ? 3 : 4).map((c) => c.toString(16).padStart(2, "0"));
    swatch.style.background = `#${digits.join("")}`;
    // A canvas multiplies by alpha, which rounds the colour of a translucent pixel.
    text = alpha === 0 ? "transparent" : `${alpha === 255 ? "" : "≈"}#${digits.join("")}`;
  }
  cell.querySelector("code").textContent = text;
}

let turns = 0;

/** Fills the readout for a pixel, or clears it for none. */
export async function probe(readout, images, pixel) {
  const turn = ++turns;
  if (!pixel) {
    readout.hidden = true;
    return;
  }
  const colours = await Promise.all(images.map((image) => colourAt(image, pixel.x, pixel.y)));
  if (turn !== turns) return;
  readout.querySelector(".at").textContent = `${pixel.x}, ${pixel.y}`;
  show(readout.querySelector(".old"), colours[0]);
  show(readout.querySelector(".new"), colours[1]);
  readout.hidden = false;
}
