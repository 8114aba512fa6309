// Decoded pictures, of which those used last are kept.

import { url } from "../site.js";

const MAX_PIXELS = 40_000_000;
const MAX_PICTURES = 400;

const kept = new Map();
let pixels = 0;

/** `{ image, state, ready }`. An element can be in only one pane, so each pane has its own. */
export function picture(pane, path) {
  const key = `${pane} ${path}`;
  const entry = kept.get(key) ?? load(key, path);
  kept.delete(key);
  kept.set(key, entry);
  for (const [oldest, { size }] of kept) {
    if (oldest === key || (pixels <= MAX_PIXELS && kept.size <= MAX_PICTURES)) break;
    kept.delete(oldest);
    pixels -= size;
  }
  return entry;
}

function load(key, path) {
  const image = Object.assign(new Image(), { src: url(path), draggable: false });
  const entry = { image, state: "loading", size: 0 };
  entry.ready = image.decode().then(
    () => {
      entry.state = "shown";
      entry.size = image.naturalWidth * image.naturalHeight;
      if (kept.get(key) === entry) pixels += entry.size;
    },
    () => {
      entry.state = "lost";
      // The server may only have been away.
      setTimeout(() => kept.get(key) === entry && kept.delete(key), 2000);
    },
  );
  return entry;
}
