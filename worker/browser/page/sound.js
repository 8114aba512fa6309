// Web Audio on the lab's clock. A context is an offline one, which is rendered up to each moment
// before the page's code runs. What reaches its destination is read back through analysers.

const USUAL_RATE = 44_100;
/** The frames that Web Audio renders at a time. */
const QUANTUM = 128;
/** The most frames that an analyser remembers. */
const WINDOW = 32_768;

/** Renders one context. */
class Renderer {
  /** The frames so far, and the milliseconds for which the page had it suspended. */
  rendered = 0;
  stoppedFor = 0;
  stoppedAt = null;
  /** Sources that have been started and have not ended. */
  sounding = 0;
  reported = 0;
  samples = new Float32Array(WINDOW);

  constructor(context, lab) {
    Object.assign(this, { context, lab, origin: lab.clock.now, device: lab.renderers.push(this) });
    this.input = new GainNode(context, { channelCount: 2, channelCountMode: 'explicit' });
    const splitter = this.input.connect(new ChannelSplitterNode(context, { numberOfOutputs: 2 }));
    this.sides = [0, 1].map((side) => splitter.connect(new AnalyserNode(context, { fftSize: WINDOW }), side));
    this.input.connect(offline.destination.call(context));
  }

  get seconds() {
    return ((this.stoppedAt ?? this.lab.clock.now) - this.origin - this.stoppedFor) / 1000;
  }

  async renderUpToNow() {
    const { context } = this;
    const wanted = Math.min(Math.floor((this.seconds * context.sampleRate) / QUANTUM) * QUANTUM, context.length - QUANTUM);
    while (this.rendered < wanted) {
      const [isFirst, frame] = [this.rendered === 0, Math.min(wanted, this.reported + WINDOW)];
      // Half a frame less, since the time is rounded up to a quantum.
      const arrived = offline.suspend.call(context, (frame - 0.5) / context.sampleRate);
      (isFirst ? context.startRendering : offline.resume).call(context);
      await arrived;
      this.rendered = frame;
      if (frame === this.reported + WINDOW) this.report();
    }
  }

  /** Sends what has been rendered since the last time, unless it is silence. */
  report() {
    const count = this.rendered - this.reported;
    const millis = Math.round(this.origin + this.stoppedFor + (1000 * this.reported) / this.context.sampleRate);
    const frames = new Int16Array(2 * count);
    this.sides.forEach((analyser, side) => {
      analyser.getFloatTimeDomainData(this.samples);
      for (let place = 0; place < count; place++) {
        frames[2 * place + side] = Math.max(-1, Math.min(1, this.samples[WINDOW - count + place])) * 32_767;
      }
    });
    this.reported = this.rendered;
    if (frames.some(Boolean)) this.lab.batch.add({ kind: 'sound', millis, device: this.device, rate: this.context.sampleRate }, frames);
  }
}

const offline = self.OfflineAudioContext && {
  suspend: OfflineAudioContext.prototype.suspend,
  resume: OfflineAudioContext.prototype.resume,
  destination: Object.getOwnPropertyDescriptor(BaseAudioContext.prototype, 'destination').get,
};

function holdSound(lab) {
  const { clock, work } = lab;
  const renderers = new WeakMap();
  const media = holdAudioElements(lab);

  class AudioContext extends OfflineAudioContext {
    #state = 'running';
    baseLatency = 0;
    outputLatency = 0;

    constructor({ sampleRate = USUAL_RATE } = {}) {
      super(1, Math.ceil(((lab.plan.millis - clock.now) / 1000 + 1) * sampleRate), sampleRate);
      renderers.set(this, new Renderer(this, lab));
      this.destination.maxChannelCount = 2;
      this.addEventListener('statechange', (event) => event.isTrusted && event.stopImmediatePropagation());
    }

    get destination() {
      return renderers.get(this).input;
    }

    get currentTime() {
      return renderers.get(this).seconds;
    }

    get state() {
      return this.#state;
    }

    suspend() {
      return this.#become('suspended');
    }

    resume() {
      return this.#become('running');
    }

    close() {
      return this.#become('closed');
    }

    getOutputTimestamp() {
      return { contextTime: this.currentTime, performanceTime: performance.now() };
    }

    createMediaElementSource(element) {
      return (media(element).output = new GainNode(this));
    }

    async #become(state) {
      const renderer = renderers.get(this);
      if (state === this.#state || this.#state === 'closed') return;
      this.#state = state;
      const { stoppedAt } = renderer;
      renderer.stoppedAt = state === 'running' ? null : (stoppedAt ?? clock.now);
      if (state === 'running') {
        renderer.report();
        renderer.stoppedFor += clock.now - stoppedAt;
      }
      await work.inOrder(real.Promise.resolve());
      this.dispatchEvent(new Event('statechange'));
    }
  }
  self.AudioContext = AudioContext;

  // A context in which nothing sounds is rendered late, so "now" must be spelt out.
  for (const { prototype } of [AudioScheduledSourceNode, AudioBufferSourceNode]) {
    replace(prototype, 'start', (start) => function (when = 0, ...rest) {
      const renderer = renderers.get(this.context);
      start.call(this, renderer ? Math.max(when, renderer.seconds) : when, ...rest);
      if (!renderer) return;
      renderer.sounding += 1;
      this.addEventListener('ended', () => ((renderer.sounding -= 1), (clock.hasRun = true)));
    });
  }
  // These may sound, and call the page, with no source.
  const soundsForever = (context) => renderers.has(context) && (renderers.get(context).sounding += 1);
  replace(BaseAudioContext.prototype, 'createScriptProcessor', (create) => function (...args) {
    soundsForever(this);
    return create.apply(this, args);
  });
  self.AudioWorkletNode = new Proxy(AudioWorkletNode, {
    construct: (target, args, made) => (soundsForever(args[0]), Reflect.construct(target, args, made)),
  });
  replace(BaseAudioContext.prototype, 'decodeAudioData', (decode) => function (bytes, done, failed) {
    const decoded = work.inOrder(decode.call(this, bytes));
    if (done || failed) decoded.then(done, failed ?? (() => {}));
    return decoded;
  });
  replace(OfflineAudioContext.prototype, 'startRendering', (render) => function () {
    return renderers.has(this) ? render.call(this) : work.standFor('an offline sound', render.call(this));
  });
}
