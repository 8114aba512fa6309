// Commands for people to paste.

/** A word as a shell takes it. */
export const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
