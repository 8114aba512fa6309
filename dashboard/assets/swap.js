// Replaces a part of the page, and keeps what the user has typed, opened and focused there.

/** The element of `within` that stands for one of the old part: by its id, or a link by its address. */
function twin(old, within) {
  const all = (selector) => [within, ...within.querySelectorAll(selector)];
  if (old.id) return all("[id]").find((it) => it.id === old.id);
  const isAlike = (it) => old.href && it.href === old.href && it.className === old.className;
  return all("a").find(isAlike);
}

/**
 * Where the focus goes: to the same control; or else to the `[data-place]` that held it, or the
 * nearest that is left. A place is no button, so a further Enter decides nothing.
 */
function successor(active, region, next) {
  const places = [region, ...region.querySelectorAll("[data-place]")].filter((it) => "place" in it.dataset);
  const at = places.findLastIndex((place) => place.contains(active));
  const around = at < 0 ? [] : [...places.slice(at), ...places.slice(0, at).reverse()];
  return [active, ...around].map((old) => twin(old, next)).find(Boolean) ?? next;
}

export function swap(region, next) {
  for (const input of region.querySelectorAll("input[id]")) {
    const kept = input.value !== input.defaultValue && twin(input, next);
    if (kept) kept.value = input.value;
  }
  for (const details of region.querySelectorAll("details[id][open]")) twin(details, next)?.toggleAttribute("open", true);
  const active = document.activeElement;
  const focused = region.contains(active) && successor(active, region, next);
  const selection = [active.selectionStart, active.selectionEnd];
  region.replaceWith(next);
  if (!focused) return;
  if (focused === next) next.tabIndex = -1;
  focused.focus({ preventScroll: true });
  if (focused.id === active.id && Number.isInteger(selection[0])) focused.setSelectionRange(...selection);
}
