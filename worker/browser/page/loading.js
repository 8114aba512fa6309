// Time stands still while anything loads, and what has loaded reaches the page in the order in which
// it was asked for, however long each part took.

/** Real milliseconds, after which work that may itself be waiting for the clock no longer holds it. */
const WAIT_TIMEOUT = 5000;
/** A page that posts messages to itself without end gets this many rounds at each moment. */
const MAX_ROUNDS = 1000;

class Work {
  /** What hands each result to the page. */
  deliveries = [];
  /** How many of those results are not there yet. */
  unfinished = 0;
  /** Work whose end the page sees by itself, with what to call it. */
  open = new Map();
  hasPosted = false;
  /** Each waits for something outside, and says whether there was anything. */
  checks = [];
  wake = () => {};

  constructor(clock, log) {
    Object.assign(this, { clock, log });
  }

  /** For a promise that needs nothing more from the page. Gives one that settles in its turn. */
  inOrder(promise) {
    this.unfinished += 1;
    const finish = () => {
      this.unfinished -= 1;
      this.wake();
    };
    promise.then(finish, finish);
    return new real.Promise((resolve) => this.deliveries.push(() => resolve(promise)));
  }

  /** Holds the clock until a promise settles, and lets other results through meanwhile. */
  standFor(what, promise) {
    const finish = () => {
      this.open.delete(promise);
      this.wake();
    };
    this.open.set(promise, what);
    promise.then(finish, finish);
    // The page's copy can still be an unhandled rejection.
    return promise.then((value) => value);
  }

  standUntil(what, target, ...events) {
    const ended = (resolve) => events.forEach((event) => target.addEventListener(event, resolve));
    this.standFor(what, new real.Promise(ended));
  }

  /** Starts something when its turn has come, and holds later results back until it ends. */
  inTurn(start) {
    this.deliveries.push(start);
  }

  /** Resolves when the page has nothing more to do at this moment. */
  async settle() {
    for (let rounds = 0; ; ) {
      this.hasPosted = false;
      await nextTask();
      if (this.unfinished > 0) {
        await new real.Promise((resolve) => {
          this.wake = resolve;
          if (this.unfinished === 0) resolve();
        });
      } else if (this.deliveries.length > 0) {
        this.clock.hasRun = true;
        await this.deliveries.shift()();
      } else if (this.open.size > 0) {
        await this.waitForOpen();
      } else if (!(this.hasPosted && ++rounds < MAX_ROUNDS) && !(await this.check())) {
        return;
      }
    }
  }

  async check() {
    for (const check of this.checks) if (await check()) return true;
    return this.deliveries.length + this.open.size > 0;
  }

  async waitForOpen() {
    let timer;
    this.clock.hasRun = true;
    const isLate = await new real.Promise((resolve) => {
      this.wake = resolve;
      timer = real.setTimeout(resolve, WAIT_TIMEOUT, true);
    });
    real.clearTimeout(timer);
    if (isLate && this.deliveries.length === 0) {
      this.log(`warning: the clock goes on without waiting for ${[...new Set(this.open.values())].sort().join(' and ')}`);
      this.open.clear();
    }
  }
}

function holdLoading(work) {
  const inOrder = (owner, ...names) =>
    names.forEach((name) =>
      replace(owner, name, (original) => function (...args) {
        return work.inOrder(original.apply(this, args));
      }),
    );
  const bodies = ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text'];
  inOrder(self, 'createImageBitmap');
  inOrder(Blob.prototype, ...bodies);
  inOrder(WebAssembly, 'compile', 'instantiate');
  inOrder(self.SubtleCrypto?.prototype, 'digest', 'decrypt', 'encrypt', 'importKey');
  inOrder(self.CacheStorage?.prototype, 'open', 'match', 'has', 'keys', 'delete');
  inOrder(self.Cache?.prototype, 'match', 'matchAll', 'keys', 'delete', 'add', 'addAll');
  inOrder(self.FontFace?.prototype, 'load');
  inOrder(self.fonts ?? self.document?.fonts, 'load');
  inOrder(self.HTMLImageElement?.prototype, 'decode');
  inOrder(self.OffscreenCanvas?.prototype, 'convertToBlob');
  inOrder(self.Worklet?.prototype, 'addModule');
  holdFetch(work, bodies);

  replace(XMLHttpRequest.prototype, 'open', (open) => function (...args) {
    this[IS_BLOCKING] = args.length > 2 && !args[2];
    return open.apply(this, args);
  });
  replace(XMLHttpRequest.prototype, 'send', (send) => function (body) {
    if (this[IS_BLOCKING]) return send.call(this, body);
    work.inTurn(() => new real.Promise((resolve) => {
      this.addEventListener('loadend', resolve);
      send.call(this, body);
    }).catch(() => {}));
  });
  for (const name of ['readAsArrayBuffer', 'readAsBinaryString', 'readAsDataURL', 'readAsText']) {
    replace(FileReader.prototype, name, (read) => function (...args) {
      read.apply(this, args);
      work.standUntil('a FileReader', this, 'loadend');
    });
  }
  for (const [owner, name, ...events] of [
    [IDBFactory, 'open', 'success', 'error', 'blocked'],
    [IDBFactory, 'deleteDatabase', 'success', 'error', 'blocked'],
    [IDBDatabase, 'transaction', 'complete', 'abort'],
  ]) {
    replace(owner.prototype, name, (start) => function (...args) {
      const started = start.apply(this, args);
      work.standUntil('IndexedDB', started, ...events);
      return started;
    });
  }
  for (const owner of [MessagePort.prototype, self.window]) {
    replace(owner, 'postMessage', (post) => function (...args) {
      work.hasPosted = work.clock.hasRun = true;
      return post.apply(this ?? self, args);
    });
  }
  // The server writes this in place of `import`, which no script can replace.
  self.__framelabImport = (load) => (...args) => work.standFor('an import', load(...args));
  // These would go round the server.
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport', 'SharedWorker']) delete self[name];
  delete self.Navigator?.prototype.serviceWorker;
}

const IS_BLOCKING = Symbol('blocking');

/** A response comes whole, so that its body is always read in the same pieces. */
function holdFetch(work, bodies) {
  const [fetched, readAll] = [new WeakSet(), Response.prototype.arrayBuffer];
  const whole = async (...args) => {
    const response = await real.fetch(...args);
    if (response.body === null) return response;
    const copy = new Response(await readAll.call(response), response);
    for (const name of ['url', 'redirected', 'type']) Object.defineProperty(copy, name, { value: response[name] });
    fetched.add(copy);
    return copy;
  };
  self.fetch = (...args) => work.inOrder(whole(...args));
  for (const name of bodies) {
    // Any other response may be made of a stream that the page has yet to fill.
    replace(Response.prototype, name, (read) => function () {
      return fetched.has(this) ? work.inOrder(read.call(this)) : work.standFor('a response', read.call(this));
    });
  }
  for (const name of ['compile', 'instantiate']) {
    WebAssembly[`${name}Streaming`] = async (source, ...rest) => WebAssembly[name](await (await source).arrayBuffer(), ...rest);
  }
}
