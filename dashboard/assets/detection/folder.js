// A game's folder that stays in the browser, and gives the server only what it asks for.

/** The browser can hash only what it holds in memory at once. */
const MAX_HASHED_BYTES = 512 * 2 ** 20;
/** Whatever the server asks for, no more of a game than this leaves the browser. */
const MAX_BYTES = 4 * 2 ** 20;
/** The server's limit. */
const MAX_FILES = 20_000;

const hex = (buffer) =>
  Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Folder {
  #files;
  /** How much of the files' content has been given out. */
  bytesSent = 0;
  /** What the API takes as `folder`. */
  sent;

  /** `files` are pairs of a path in the folder and its File. */
  constructor(name, files) {
    if (files.length > MAX_FILES) throw new Error(`choose a folder of at most ${MAX_FILES} files`);
    this.#files = files.map(([, file]) => file);
    const listed = files.map(([path, file]) => ({ path, size: file.size }));
    this.sent = { name, files: listed, excerpts: [], sums: [] };
  }

  /** From an `<input webkitdirectory>`. */
  static picked(list) {
    const files = [...list].map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, ""), file]);
    return new Folder(list[0].webkitRelativePath.split("/")[0], files);
  }

  /** From a drop of one folder, or of loose files. */
  static async dropped(items) {
    const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    const top = entries.length === 1 && entries[0].isDirectory ? entries[0] : null;
    const files = [];
    await collect(top ? await children(top) : entries, "", files);
    return new Folder(top?.name ?? "", files);
  }

  async supply({ kind, file, offset, length }) {
    const whole = this.#files[file];
    if (this.bytesSent + (length ?? 0) > MAX_BYTES) {
      throw new Error("this would send too much of the game; use `framelab detect add` instead");
    }
    this.bytesSent += length ?? 0;
    try {
      if (kind === "bytes") {
        const bytes = await whole.slice(offset, offset + length).arrayBuffer();
        this.sent.excerpts.push({ file, offset, hex: hex(bytes) });
      } else {
        // Browsers offer SHA-256 only on HTTPS and localhost.
        const canSum = crypto.subtle && whole.size <= MAX_HASHED_BYTES;
        const sum = canSum && (await crypto.subtle.digest("SHA-256", await whole.arrayBuffer()));
        this.sent.sums.push({ file, sha256: sum ? hex(sum) : null });
      }
    } catch (error) {
      throw new Error(`cannot read ${this.sent.files[file].path}: ${error.message}`);
    }
  }
}

async function collect(entries, folder, files) {
  for (const entry of entries) {
    if (files.length > MAX_FILES) return;
    const path = folder + entry.name;
    if (entry.isDirectory) await collect(await children(entry), `${path}/`, files);
    else files.push([path, await new Promise((done, fail) => entry.file(done, fail))]);
  }
}

async function children(directory) {
  const reader = directory.createReader();
  const all = [];
  for (;;) {
    const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (batch.length === 0) return all;
    all.push(...batch);
  }
}
