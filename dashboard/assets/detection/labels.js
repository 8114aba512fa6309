// The fields that the new and the edit forms share.

export const numberOrNull = (text) => (text === "" ? null : Number(text));

/** What the form says of the edition, under the keys of an entry. */
export function labels(form) {
  const { title, game_id, extra, language, platform, version, demo } = form.elements;
  return {
    title: title.value,
    game_id: game_id.value,
    extra: extra.value,
    language: language.value,
    platform: platform.value,
    version: numberOrNull(version.value),
    demo: demo.checked,
  };
}
