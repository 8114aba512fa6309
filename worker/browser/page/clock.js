// The lab's clock and randomness, in a page, a frame or a worker. The files of this folder are
// joined into one function, which runs before any of the page's own scripts.

/** Midnight on 1 January 2000. */
const EPOCH = 946_684_800_000;
const FRAMES_A_SECOND = 60;
/** A loop that waits for the time ends, since this many readings take a millisecond. */
const READINGS_A_MILLI = 2000;

const real = {
  setTimeout: self.setTimeout.bind(self),
  clearTimeout: self.clearTimeout.bind(self),
  requestAnimationFrame: self.requestAnimationFrame?.bind(self),
  fetch: self.fetch.bind(self),
  postToPort: MessagePort.prototype.postMessage,
  stringify: JSON.stringify,
  Promise,
};

/** Replaces a method, if there is one. `make` gets the original. */
function replace(owner, name, make) {
  if (typeof owner?.[name] === 'function') owner[name] = make(owner[name]);
}

/** Replaces the getter or the setter of a property. `make` gets the original descriptor. */
function redefine(owner, name, make) {
  const original = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, { ...original, configurable: true, ...make(original) });
}

const tasks = { channel: new MessageChannel(), waiting: [] };
tasks.channel.port1.onmessage = () => tasks.waiting.shift()();

/** Resolves when the microtasks have run, and the tasks that were posted before. */
function nextTask() {
  return new real.Promise((resolve) => {
    tasks.waiting.push(resolve);
    real.postToPort.call(tasks.channel.port2, 0);
  });
}

/** A page and its frames share one. */
class Clock {
  /** By time, and then in the order in which they were set. */
  timers = [];
  frames = new Map();
  lastId = 0;
  readings = 0;
  /** How many timers of no delay have set one another. */
  nesting = 0;
  /** Whether any of the page's code has run since the last picture. */
  hasRun = true;
  seed = 1;

  constructor(now) {
    this.now = now;
  }

  read() {
    if (++this.readings % READINGS_A_MILLI === 0) this.now += 1;
    return this.now;
  }

  moveTo(time) {
    if (time > this.now) [this.now, this.readings] = [time, 0];
  }

  /** As in a browser, timers that set one another take at least 4 ms from the fifth on. */
  set(action, delay, repeats, id = ++this.lastId) {
    const nesting = this.nesting + 1;
    const due = this.now + Math.max(delay | 0, nesting > 5 ? 4 : 0);
    const place = this.timers.findLastIndex((timer) => timer.due <= due) + 1;
    this.timers.splice(place, 0, { id, due, action, delay, repeats, nesting });
    return id;
  }

  clear(id) {
    const place = this.timers.findIndex((timer) => timer.id === id);
    if (place >= 0) this.timers.splice(place, 1);
  }

  get nextDue() {
    return this.timers[0]?.due ?? Infinity;
  }

  runTimer() {
    const { id, action, delay, repeats, nesting } = this.timers.shift();
    this.nesting = nesting;
    if (repeats) this.set(action, delay, repeats, id);
    this.run(action);
    this.nesting = 0;
  }

  async runFrame() {
    const time = this.now;
    for (const id of [...this.frames.keys()]) {
      const action = this.frames.get(id);
      if (!this.frames.delete(id)) continue;
      this.run(() => action(time));
      await nextTask();
    }
  }

  run(action) {
    this.hasRun = true;
    try {
      action();
    } catch (error) {
      reportError(error);
    }
  }

  /** 32 bits, by Mulberry32. */
  random() {
    let bits = (this.seed = (this.seed + 0x6d2b79f5) | 0);
    bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return (bits ^ (bits >>> 14)) >>> 0;
  }
}

function holdTime(clock) {
  const origin = clock.now;
  const date = () => EPOCH + Math.floor(clock.read());
  const RealDate = Date;
  self.Date = new Proxy(RealDate, {
    construct: (target, args, made) => Reflect.construct(target, args.length ? args : [date()], made),
    apply: () => new RealDate(date()).toString(),
  });
  RealDate.now = date;
  RealDate.prototype.constructor = self.Date;
  redefine(Intl.DateTimeFormat.prototype, 'format', ({ get }) => ({
    get() {
      return (when = date()) => get.call(this)(when);
    },
  }));
  performance.now = () => clock.read() - origin;
  redefine(performance, 'timeOrigin', () => ({ value: EPOCH + origin }));
  const stamps = new WeakMap();
  redefine(Event.prototype, 'timeStamp', () => ({
    get() {
      if (!stamps.has(this)) stamps.set(this, clock.now - origin);
      return stamps.get(this);
    },
  }));

  const timer = (repeats) => (action, delay, ...args) =>
    clock.set(typeof action === 'function' ? () => action.apply(self, args) : () => (0, eval)(action), delay, repeats);
  self.setTimeout = timer(false);
  self.setInterval = timer(true);
  self.clearTimeout = self.clearInterval = self.cancelIdleCallback = (id) => clock.clear(Number(id));
  self.requestIdleCallback = (action) => clock.set(() => action({ didTimeout: false, timeRemaining: () => 10 }), 1);
  self.requestAnimationFrame = self.webkitRequestAnimationFrame = (action) => {
    clock.frames.set(++clock.lastId, (time) => action(time - origin));
    return clock.lastId;
  };
  self.cancelAnimationFrame = (id) => clock.frames.delete(id);
  // Libraries that find it missing use timers.
  delete self.scheduler;
}

function holdRandomness(clock) {
  Math.random = () => clock.random() / 2 ** 32;
  crypto.getRandomValues = (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    bytes.forEach((_, place) => (bytes[place] = clock.random()));
    return array;
  };
  crypto.randomUUID = () =>
    'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => (clock.random() % 16).toString(16));
}
