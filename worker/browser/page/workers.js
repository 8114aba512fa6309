// A worker has a clock of its own, which the page moves. After each message to it the page asks it to
// finish, and its answers reach the page in their turn.

const CONTROL = '__framelab';
/** Real milliseconds for a worker to answer. One that blocks, as a thread does, never will. */
const WORKER_TIMEOUT = 10_000;

/** Runs in the worker. */
function obeyPage() {
  const [lines, post] = [[], self.postMessage.bind(self)];
  const log = (line) => lines.push(line);
  const clock = new Clock(0);
  const work = new Work(clock, log);
  holdTime(clock);
  holdRandomness(clock);
  holdLoading(work);
  holdLog(log);
  self.requestAnimationFrame = (action) => clock.set(() => action(clock.now), 17);
  self.cancelAnimationFrame = self.clearTimeout;
  let last = real.Promise.resolve();
  const finish = async () => {
    for (await work.settle(); clock.nextDue <= clock.now; await work.settle()) clock.runTimer();
    post({ [CONTROL]: { due: clock.nextDue, lines: lines.splice(0) } });
  };
  replace(self, 'close', (close) => () => {
    post({ [CONTROL]: { isClosed: true, lines: lines.splice(0) } });
    close.call(self);
  });
  self.addEventListener('message', (event) => {
    const control = event.data?.[CONTROL];
    if (!control) return;
    event.stopImmediatePropagation();
    clock.moveTo(control.now);
    if (control.wantsAnswer) last = last.then(finish);
  });
}

function holdWorkers({ clock, work, log }) {
  self.Worker = class Worker extends self.Worker {
    #origin = clock.now;
    #isHeld = true;
    #hasAnswered = false;
    #timer = 0;
    /** Its messages since its last answer, and who waits for each answer that is due. */
    #messages = [];
    #waiting = [];

    constructor(...args) {
      super(...args);
      this.addEventListener('message', (event) => this.#receive(event));
      // A script that cannot be loaded gives a plain event.
      this.addEventListener('error', (event) => event instanceof ErrorEvent || this.#hasAnswered || this.#release());
      this.#ask();
    }

    postMessage(...args) {
      this.#tell(false);
      super.postMessage(...args);
      this.#ask();
    }

    terminate() {
      this.#release();
      super.terminate();
    }

    #tell(wantsAnswer) {
      if (this.#isHeld) super.postMessage({ [CONTROL]: { now: clock.now - this.#origin, wantsAnswer } });
    }

    #ask() {
      if (!this.#isHeld) return;
      this.#tell(true);
      const late = real.setTimeout(() => {
        log('warning: a worker does not answer, and from here it runs on real time');
        this.#release();
      }, WORKER_TIMEOUT);
      const answer = new real.Promise((resolve) => this.#waiting.push(resolve));
      work.inOrder(answer.finally(() => real.clearTimeout(late))).then((it) => this.#deliver(it));
    }

    #receive(event) {
      const control = event.data?.[CONTROL];
      if (!event.isTrusted || !(control || this.#isHeld)) return;
      event.stopImmediatePropagation();
      if (!control) {
        // One that nothing asked for comes of work that the lab does not hold.
        if (this.#messages.push(event) === 1 && this.#waiting.length === 0) this.#ask();
        return;
      }
      this.#hasAnswered = true;
      this.#waiting.shift()?.({ ...control, messages: this.#messages.splice(0) });
      if (control.isClosed) this.#release();
    }

    #deliver({ due = Infinity, lines = [], messages }) {
      lines.forEach((line) => log(line));
      clock.clear(this.#timer);
      if (due < Infinity && this.#isHeld) this.#timer = clock.set(() => this.#ask(), Math.ceil(this.#origin + due - clock.now));
      for (const { data, ports } of messages) this.dispatchEvent(new MessageEvent('message', { data, ports: [...ports] }));
    }

    #release() {
      this.#isHeld = false;
      this.#waiting.splice(0).forEach((resolve) => resolve({ messages: this.#messages.splice(0) }));
    }
  };
}
