// One side's sound, kept in step with the player's clock.

import { request, toast, url } from "../site.js";
import { casePath } from "./stage.js";

const MAX_DRIFT_SECONDS = 0.25;
/** Browsers play nothing that is much faster or slower. */
const SPEEDS = [0.25, 4];

export class Sound {
  /** "old", "new", or "" for none. */
  side = "";
  #files = new Map();

  constructor(audio) {
    this.audio = audio;
  }

  async choose(side) {
    this.side = side;
    this.audio.removeAttribute("src");
    this.audio.load();
    if (!side) return;
    try {
      if (!this.#files.has(side)) {
        const response = await request(url(`/api/v1${casePath("sound")}&old=${side === "old"}`));
        this.#files.set(side, URL.createObjectURL(await response.blob()));
      }
      if (this.side === side) this.audio.src = this.#files.get(side);
    } catch (error) {
      toast(`No sound: ${error.message}`, { isError: true });
    }
  }

  /** `speed` is 0 while the player is paused. The file ends with the play's last sound. */
  follow(millis, speed) {
    const [audio, seconds] = [this.audio, millis / 1000];
    if (!(speed >= SPEEDS[0] && speed <= SPEEDS[1] && seconds < audio.duration)) return audio.pause();
    audio.playbackRate = speed;
    const isOff = audio.paused || Math.abs(audio.currentTime - seconds) > MAX_DRIFT_SECONDS * Math.max(speed, 1);
    if (isOff && !audio.seeking && !(audio.ended && audio.duration - seconds < MAX_DRIFT_SECONDS)) {
      audio.currentTime = seconds;
      audio.play().catch(() => {});
    }
  }
}
