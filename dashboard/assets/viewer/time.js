// Moments on the lab's clock, in milliseconds.

const padded = (number, digits) => String(number).padStart(digits, "0");

/** As the lab names a picture, such as 1:36.736. */
export const nameOf = (millis) =>
  `${Math.floor(millis / 60_000)}:${padded(Math.floor(millis / 1000) % 60, 2)}.${padded(millis % 1000, 3)}`;

/** `{ millis, turn }` of such a name, or of 1:36 or 96.7s; null for anything else. */
export function momentOf(name) {
  const found = /^(?:(\d+):(\d+(?:\.\d+)?)|(\d+(?:\.\d+)?)s)(?: \((\d+)\))?$/.exec(name ?? "");
  if (!found) return null;
  const [, minutes = 0, seconds = found[3], , place] = found;
  return { millis: Math.round(60_000 * minutes + 1000 * seconds), turn: place && place - 1 };
}

/** How many items of a sorted list are at or before a time. */
export function countUntil(list, millis, timeOf = (item) => item) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(list[middle]) <= millis) low = middle + 1;
    else high = middle;
  }
  return low;
}
