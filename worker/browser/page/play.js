// The loop that plays a page, and what it sends to the lab. `PLAN` is defined before these files.

/** The page reports at least this often, on the lab's clock, and when it has this much to send. */
const REPORT_MILLIS = 250;
const REPORT_BYTES = 4 << 20;
/** The whole page is photographed at every sixth frame, since that is slow. */
const FRAMES_A_SCREENSHOT = 6;
/** How often a live play waits for the person. */
const PAUSE_MILLIS = 20;
const LAB = Symbol.for('framelab');
/** Carries the time from one document of a play to the next. */
const CARRIED = '__framelabCarried';

/** Pictures and sound that have not been sent. */
class Batch {
  items = [];
  parts = [];
  bytes = 0;

  add(item, array) {
    this.items.push({ ...item, bytes: array.byteLength });
    this.parts.push(new Uint8Array(array.buffer));
    this.bytes += array.byteLength;
  }

  /** A length, that much JSON, and the bytes of its items. */
  take(request) {
    const head = new TextEncoder().encode(real.stringify({ ...request, items: this.items.splice(0) }));
    const body = new Uint8Array(4 + head.length + this.bytes);
    new DataView(body.buffer).setUint32(0, head.length, true);
    [head, ...this.parts.splice(0)].reduce((place, part) => (body.set(part, place), place + part.length), 4);
    this.bytes = 0;
    return body;
  }
}

class Lab {
  plan = PLAN;
  renderers = [];
  batch = new Batch();
  /** The address that the page wants to go to. */
  leavingFor = null;
  lastState = null;

  constructor({ now = 0, frame = 0, input = 0, seed = 1 }) {
    const send = self.__framelabLog;
    Object.assign(this, { frame, input });
    this.clock = Object.assign(new Clock(now), { seed });
    this.log = (text) => send(`${Math.floor(this.clock.now)} ${text}`.toWellFormed());
    this.send = send;
    this.work = new Work(this.clock, this.log);
    this.elements = new Elements(this.work);
    this.camera = new Camera(this);
    this.work.checks.push(() => this.waitForElements());
  }

  /** Sends the batch, and has the lab do one thing. Gives its answer, which is true or false. */
  async ask(want, more) {
    const body = this.batch.take({ millis: Math.floor(this.clock.now), want, ...more });
    return (await real.fetch('/.framelab', { method: 'POST', body })).status === 201;
  }

  /** As `ask`, but it leaves the batch and goes through DevTools, which costs far less. */
  askAlone(want, more) {
    return new real.Promise((resolve) => {
      this.answer = resolve;
      this.send(real.stringify({ millis: Math.floor(this.clock.now), want, ...more, items: [] }));
    });
  }

  /** Only the browser knows what a style or a piece of markup has made it load. */
  async waitForElements() {
    if (!this.elements.takeChange()) return false;
    this.clock.hasRun = true;
    if (this.elements.isObserved) await realFrame();
    const hasLoaded = await this.askAlone('idle');
    if (hasLoaded) await document.fonts.ready.then(realFrame);
    return hasLoaded || this.elements.isObserved;
  }

  /** Moves the clock on, with the sound, and lets what has ended by then be heard of. */
  async moveTo(time, isAll) {
    this.clock.moveTo(time);
    const due = this.renderers.filter((it) => isAll || it.sounding > 0);
    for (const renderer of due) await renderer.renderUpToNow();
    if (due.length > 0) await this.work.settle();
  }

  async drawFrame() {
    const { clock, work, camera } = this;
    const { ran, hasEvent } = this.elements.animate(1000 / FRAMES_A_SECOND);
    if (hasEvent) await realFrame();
    clock.hasRun ||= ran;
    await clock.runFrame();
    await work.settle();
    const subject = camera.subject();
    if (clock.hasRun && (subject || (subject === null && this.frame % FRAMES_A_SCREENSHOT === 0))) {
      clock.hasRun = false;
      if (subject) await camera.take(subject, Math.floor(clock.now));
      else await ((camera.last = null), this.ask('screenshot'));
    }
    this.frame += 1;
  }

  /** An expression that throws before it has ever given a value names something that is not there yet. */
  takeState() {
    let state;
    try {
      state = toJson((0, eval)(`(${this.plan.state}\n)`));
    } catch (error) {
      state = this.lastState === null ? undefined : toJson({ error: describe(error) });
    }
    if (state === undefined || state === this.lastState) return undefined;
    return (this.lastState = state);
  }

  async report(want) {
    await this.moveTo(this.clock.now, true);
    this.renderers.forEach((it) => it.report());
    await this.ask(want, { state: this.plan.state ? this.takeState() : undefined });
  }

  async play() {
    const { clock, work, plan } = this;
    let [reportAt, pauseAt] = [clock.now, plan.isLive ? Math.ceil(clock.now) : Infinity];
    await work.settle();
    while (this.leavingFor === null) {
      const [frameAt, inputAt] = [(this.frame * 1000) / FRAMES_A_SECOND, plan.inputs[this.input] ?? Infinity];
      const time = Math.min(clock.nextDue, frameAt, inputAt, pauseAt, plan.millis);
      await this.moveTo(time);
      if (clock.now >= plan.millis) return this.report('end');
      if (clock.nextDue <= time) {
        clock.runTimer();
      } else if (inputAt <= time) {
        await this.askAlone('input', { due: inputAt, placement: this.camera.placement() });
        this.input += 1;
        // A hover or a focus changes styles, and no element.
        clock.hasRun = this.elements.hasChanged = true;
      } else if (pauseAt <= time) {
        if (await this.ask('pause', { due: pauseAt, placement: this.camera.placement() })) clock.hasRun = this.elements.hasChanged = true;
        pauseAt += PAUSE_MILLIS;
      } else if (frameAt <= time) {
        await this.drawFrame();
        if (clock.now >= reportAt || this.batch.bytes >= REPORT_BYTES) {
          reportAt = clock.now + REPORT_MILLIS;
          await this.report('nothing');
        }
        continue;
      }
      await work.settle();
    }
    await this.report('nothing');
    // A millisecond passes, so that a page which always leaves at once still comes to an end.
    sessionStorage[CARRIED] = real.stringify({ now: clock.now + 1, frame: this.frame, input: this.input, seed: clock.seed });
    this.isLeaving = true;
    if (this.leavingFor === location.href) location.reload();
    else location.href = this.leavingFor;
  }

  /** Holds a change of document back until all that came before it has been sent. */
  holdNavigation() {
    navigation.addEventListener('navigate', (event) => {
      if (this.isLeaving || event.destination.sameDocument || event.downloadRequest !== null) return;
      event.preventDefault();
      const { url } = event.destination;
      if (new URL(url).origin === location.origin) this.leavingFor ??= url;
      else this.log(`not followed: ${url}`);
    });
  }
}

function holdWindow(lab) {
  holdTime(lab.clock);
  holdRandomness(lab.clock);
  holdLoading(lab.work);
  holdLog(lab.log);
  holdElements(lab);
  holdWorkers(lab);
  holdSound(lab);
  holdCanvases();
}

if (!self.window) {
  obeyPage();
} else if (self !== top) {
  holdWindow(top[LAB]);
} else if (location.protocol === 'http:') {
  const lab = (self[LAB] = new Lab(JSON.parse(sessionStorage[CARRIED] ?? '{}')));
  delete sessionStorage[CARRIED];
  holdWindow(lab);
  lab.holdNavigation();
  // The browser waits for a turn of the wheel to be handled only if a listener could cancel it.
  self.addEventListener('wheel', () => {}, { passive: false });
  const fail = (error) => lab.ask('fail', { why: describe(error) });
  self.addEventListener('load', () => nextTask().then(() => lab.play()).catch(fail));
}
