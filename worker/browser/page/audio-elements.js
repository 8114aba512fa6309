// An <audio> element would play on real time, so its file is played through Web Audio in its place.

class Playback {
  position = 0;
  isPaused = true;
  hasEnded = false;
  /** While it sounds: its source, and the time of its context at position 0. */
  source = null;
  origin = 0;
  /** Where it sounds, if the page has taken it into a context of its own. */
  output = null;

  constructor(element, shared) {
    Object.assign(this, { element, shared });
  }

  get time() {
    if (!this.source) return this.position;
    const { context, buffer, loop, playbackRate } = this.source;
    const played = (context.currentTime - this.origin) * playbackRate.value;
    return loop ? played % buffer.duration : Math.min(played, buffer.duration);
  }

  set time(seconds) {
    const wasSounding = this.stop();
    [this.position, this.hasEnded] = [seconds, false];
    if (wasSounding) this.start();
  }

  async play() {
    const { element, shared } = this;
    if (!this.isPaused) return;
    if (this.hasEnded) this.time = 0;
    this.isPaused = false;
    const address = element.src || element.currentSrc || element.querySelector('source')?.src;
    const context = this.output?.context ?? (shared.context ??= new AudioContext());
    if (!shared.buffers.has(address)) {
      shared.buffers.set(address, fetch(address).then((it) => it.arrayBuffer()).then((it) => context.decodeAudioData(it)));
    }
    this.buffer = await shared.buffers.get(address);
    if (this.isPaused || this.source) return;
    this.gain ??= new GainNode(context);
    this.gain.connect(this.output ?? context.destination);
    this.start();
    this.tell('play', 'playing');
  }

  start() {
    const { loop, playbackRate } = this.element;
    const source = new AudioBufferSourceNode(this.gain.context, { buffer: this.buffer, loop, playbackRate });
    source.connect(this.gain);
    source.onended = () => {
      this.stop();
      this.isPaused = this.hasEnded = true;
      this.tell('pause', 'ended');
    };
    source.start(0, this.position);
    [this.source, this.origin] = [source, source.context.currentTime - this.position / playbackRate];
    this.adjust();
  }

  adjust() {
    if (!this.source) return;
    this.gain.gain.value = this.element.muted ? 0 : this.element.volume;
    this.source.loop = this.element.loop;
  }

  /** Says whether it was sounding. */
  stop() {
    const { source } = this;
    if (!source) return false;
    [this.position, this.source, source.onended] = [this.time, null, null];
    source.stop();
    return true;
  }

  pause() {
    this.stop();
    if (!this.isPaused) this.tell('pause');
    this.isPaused = true;
  }

  tell(...events) {
    queueMicrotask(() => events.forEach((name) => this.element.dispatchEvent(new Event(name))));
  }
}

/** Gives the function that finds an element's playback. */
function holdAudioElements({ work, log }) {
  const [playbacks, shared] = [new WeakMap(), { context: null, buffers: new Map() }];
  const of = (element) => playbacks.get(element) ?? playbacks.set(element, new Playback(element, shared)).get(element);
  const [audio, media] = [HTMLAudioElement.prototype, HTMLMediaElement.prototype];
  const loading = new WeakSet();
  const expectLoad = (element) => {
    if (element.preload === 'none' || loading.has(element) || !(element.src || element.querySelector('source'))) return;
    loading.add(element);
    const events = [element.preload === 'auto' ? 'canplaythrough' : 'loadedmetadata', 'error'];
    const ended = new real.Promise((resolve) => events.forEach((name) => element.addEventListener(name, resolve, true)));
    work.standFor('an audio element', ended.then(() => loading.delete(element)));
  };
  const override = (name, accessors) => redefine(audio, name, () => ({ ...Object.getOwnPropertyDescriptor(media, name), ...accessors }));
  const afterSetting = (name, then) => override(name, {
    set(value) {
      Object.getOwnPropertyDescriptor(media, name).set.call(this, value);
      then(this);
    },
  });
  const reset = (element) => {
    of(element).pause();
    of(element).time = 0;
    expectLoad(element);
  };
  audio.play = function () { return of(this).play(); };
  audio.pause = function () { of(this).pause(); };
  audio.load = function () { media.load.call(this); reset(this); };
  override('paused', { get() { return of(this).isPaused; } });
  override('ended', { get() { return of(this).hasEnded; } });
  override('currentTime', { get() { return of(this).time; }, set(seconds) { of(this).time = seconds; } });
  afterSetting('src', reset);
  for (const name of ['volume', 'muted', 'loop']) afterSetting(name, (element) => of(element).adjust());
  self.Audio = new Proxy(Audio, {
    construct(target, args, made) {
      const element = Reflect.construct(target, args, made);
      expectLoad(element);
      return element;
    },
  });
  // With `autoplay`, the browser starts an element by itself.
  document.addEventListener('play', (event) => {
    if (!event.isTrusted) return;
    if (!(event.target instanceof HTMLAudioElement)) return log('warning: a video plays on real time, and its sound is not heard');
    event.stopImmediatePropagation();
    media.pause.call(event.target);
    event.target.play();
  }, true);
  return of;
}
