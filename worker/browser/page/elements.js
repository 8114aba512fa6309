// What the page's elements load, and their animations.

/** Watches the documents and shadow trees of a page. */
class Elements {
  roots = [];
  hasChanged = true;
  /** Counts the changes, for those who keep what they have found. */
  version = 0;
  /** Whether the page listens for what only a real frame reports. */
  isObserved = false;
  observer = new MutationObserver((records) => this.note(records));
  phases = new WeakMap();

  constructor(work) {
    this.work = work;
  }

  watch(root) {
    this.roots.push(root);
    this.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }

  note(records) {
    this.hasChanged = true;
    this.version += 1;
    const added = records.flatMap((record) => [...record.addedNodes]).filter((node) => node.isConnected);
    // Those of the first markup hold the `load` event back by themselves.
    for (const node of added.filter((node) => node.ownerDocument.readyState === 'complete')) {
      const isScript = node.localName === 'script' && node.src && /^(module|.*script)?$/i.test(node.type);
      if (isScript && !node.noModule || node.localName === 'iframe' && node.src) {
        this.work.standUntil(`a ${node.localName}`, node, 'load', 'error');
      }
    }
  }

  /** Says whether anything has changed since the last call, and has the browser ask for what that needs. */
  takeChange() {
    const records = this.observer.takeRecords();
    if (records.length > 0) this.note(records);
    const hasChanged = this.hasChanged;
    this.hasChanged = false;
    if (hasChanged) this.roots = this.roots.filter((root) => (root.ownerDocument ?? root).defaultView);
    if (hasChanged) this.roots.forEach((root) => root.documentElement?.offsetHeight);
    return hasChanged;
  }

  findAll(selector) {
    return this.roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  }

  /** The browser's own timeline stands still. Says whether any animation ran, and whether one has an event due. */
  animate(elapsed) {
    const running = this.roots.flatMap((root) => root.getAnimations()).filter((it) => it.playState === 'running');
    let hasEvent = false;
    for (const animation of running) {
      const known = this.phases.get(animation);
      animation.currentTime += known === undefined ? 0 : elapsed * animation.playbackRate;
      const { progress, currentIteration } = animation.effect?.getComputedTiming() ?? {};
      const phase = `${animation.playState} ${progress === null} ${currentIteration}`;
      this.phases.set(animation, phase);
      hasEvent ||= phase !== known;
    }
    return { ran: running.length > 0, hasEvent };
  }
}

const realFrame = () => new real.Promise((resolve) => real.requestAnimationFrame(resolve)).then(nextTask);

function holdElements({ work, elements, clock }) {
  elements.watch(document);
  replace(Element.prototype, 'attachShadow', (attach) => function (options) {
    const root = attach.call(this, options);
    elements.watch(root);
    return root;
  });
  for (const name of ['ResizeObserver', 'IntersectionObserver']) {
    replace(self[name].prototype, 'observe', (observe) => function (...args) {
      elements.isObserved = elements.hasChanged = true;
      return observe.apply(this, args);
    });
  }
  replace(HTMLCanvasElement.prototype, 'toBlob', (encode) => function (done, ...rest) {
    work.inOrder(new real.Promise((resolve) => encode.call(this, resolve, ...rest))).then(done);
  });
  redefine(document.timeline, 'currentTime', () => ({ get: () => clock.now }));
  holdImages(work);
  // A caret blinks in real time.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('* { caret-color: transparent !important }');
  document.adoptedStyleSheets.push(sheet);
}

/** An image's own `load` or `error` is stopped, and sent again in its turn. */
function holdImages(work) {
  const loading = new WeakSet();
  const expect = (image) => {
    if (loading.has(image) || image.loading === 'lazy' || image.ownerDocument !== document) return;
    loading.add(image);
    const ended = new real.Promise((resolve) => {
      const stop = (event) => {
        if (!event.isTrusted) return;
        event.stopImmediatePropagation();
        end(event.type);
      };
      const end = (type) => {
        ['load', 'error'].forEach((name) => image.removeEventListener(name, stop, true));
        loading.delete(image);
        resolve(type);
      };
      // An image whose source is taken away has neither event.
      const look = () => {
        if (loading.has(image)) image.hasAttribute('src') ? real.setTimeout(look, 100) : end();
      };
      ['load', 'error'].forEach((name) => image.addEventListener(name, stop, true));
      real.setTimeout(look, 100);
    });
    work.inOrder(ended).then((type) => type && image.dispatchEvent(new Event(type)));
  };
  redefine(HTMLImageElement.prototype, 'src', ({ set }) => ({
    set(address) {
      expect(this);
      set.call(this, address);
    },
  }));
  HTMLImageElement.prototype.setAttribute = function (name, value) {
    if (name === 'src') expect(this);
    Element.prototype.setAttribute.call(this, name, value);
  };
}
