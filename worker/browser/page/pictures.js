// Pictures of a canvas. Each is compared with the one before, here, and only what differs is sent.

/** What is known of each canvas that has a context. */
const CONTEXT = Symbol.for('framelab.context');

/** So many equal pixels end a span. */
const GAP = 16;

class Camera {
  canvas = null;
  /** The version of the elements for which that canvas was chosen. */
  chosenAt = -1;
  last = null;
  /** The pixels of the picture before the last, whose memory is used again. */
  spare = null;
  /** For reading a canvas that has no 2D context. */
  copy = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });

  constructor(lab) {
    this.lab = lab;
  }

  /** Null for the whole page, and undefined while the target's selector finds nothing. */
  subject() {
    const { elements, plan } = this.lab;
    if (plan.picture === 'page') return null;
    if (this.chosenAt !== elements.version) {
      const shows = (it) => it.localName === 'canvas' && it.width * it.height > 0 && it.checkVisibility({ visibilityProperty: true });
      const found = elements.findAll(plan.picture ?? 'canvas').filter(shows);
      this.canvas = plan.picture ? found[0] : found.length === 1 ? found[0] : null;
      this.chosenAt = elements.version;
    }
    return this.canvas;
  }

  /** Where the picture lies in the window, and its size in its own pixels. */
  placement() {
    const canvas = this.subject();
    if (!canvas) return null;
    let { left, top } = canvas.getBoundingClientRect();
    const { width, height } = canvas.getBoundingClientRect();
    for (let frame = canvas.ownerDocument.defaultView.frameElement; frame; frame = frame.ownerDocument.defaultView.frameElement) {
      const outer = frame.getBoundingClientRect();
      [left, top] = [left + outer.left + frame.clientLeft, top + outer.top + frame.clientTop];
    }
    const [x, y] = [canvas.clientLeft, canvas.clientTop];
    return { left: left + x, top: top + y, width: width - 2 * x, height: height - 2 * y, size: [canvas.width, canvas.height] };
  }

  /** The colour that shows through the canvas. */
  static background(canvas) {
    for (let node = canvas; node; node = node.parentElement ?? node.getRootNode().host) {
      const [red, green, blue, alpha = 1] = getComputedStyle(node).backgroundColor.match(/[\d.]+/g).map(Math.round);
      if (alpha > 0) return [red, green, blue];
    }
    return [255, 255, 255];
  }

  /** Blue, green, red and alpha, premultiplied. `getImageData` takes ten times as long. */
  async read(canvas) {
    const { width, height } = canvas;
    const known = canvas[CONTEXT];
    let frame = known?.kind === '2d' ? new VideoFrame(canvas, { timestamp: 0 }) : null;
    if (frame?.format !== 'BGRA') {
      frame?.close();
      Object.assign(this.copy.canvas, { width, height });
      this.copy.drawImage(canvas, 0, 0);
      if (known) known.wasShown = true;
      frame = new VideoFrame(this.copy.canvas, { timestamp: 0 });
    }
    const pixels = this.spare?.length === width * height ? this.spare : new Int32Array(width * height);
    await frame.copyTo(pixels, frame.format === 'BGRA' ? {} : { format: 'BGRA' });
    frame.close();
    return pixels;
  }

  /** Each span is sent after its place and its length. */
  async take(canvas, millis) {
    const { width, height } = canvas;
    const background = Camera.background(canvas);
    const shape = `${width} ${height} ${background}`;
    const isNew = this.last?.shape !== shape || this.last.canvas !== canvas;
    if (width * height === 0 || (!isNew && canvas[CONTEXT]?.wasShown && canvas[CONTEXT].isWebGl)) return;
    const pixels = await this.read(canvas);
    const spans = isNew ? [0, pixels.length] : differences(pixels, this.last.pixels);
    this.spare = this.last?.pixels;
    this.last = { canvas, shape, pixels };
    if (spans.length === 0) return;
    const words = new Int32Array(spans.reduce((sum, end, place) => sum + (place % 2 ? end + 2 : -end), 0));
    for (let place = 0, next = 0; place < spans.length; place += 2) {
      const span = pixels.subarray(spans[place], spans[place + 1]);
      words[next++] = spans[place];
      words[next++] = span.length;
      words.set(span, next);
      next += span.length;
    }
    this.lab.batch.add({ kind: 'picture', millis, width, height, background }, words);
  }
}

function firstDifference(pixels, others, from, end) {
  while (from < end && pixels[from] === others[from]) from++;
  return from;
}

/** The start and the end of each span that differs. Short calls let the browser compile the inner loop well. */
function differences(pixels, others) {
  const spans = [];
  for (let place = 0; place < pixels.length; ) {
    const end = Math.min(place + 1024, pixels.length);
    const from = (place = firstDifference(pixels, others, place, end));
    if (from === end) continue;
    let to = from + 1;
    for (; place < end && place < to + GAP; place++) if (pixels[place] !== others[place]) to = place + 1;
    spans.push(from, to);
  }
  return spans;
}

/** A WebGL canvas is told to keep its picture, which the browser would clear at a moment of its own. */
function holdCanvases() {
  const wishes = { '2d': { willReadFrequently: true }, webgl: { preserveDrawingBuffer: true } };
  replace(HTMLCanvasElement.prototype, 'getContext', (get) => function (kind, options) {
    const isWebGl = kind.includes('webgl');
    const context = get.call(this, kind, { ...options, ...wishes[isWebGl ? 'webgl' : kind] });
    if (context) this[CONTEXT] ??= { kind, context, isWebGl, keeps: options?.preserveDrawingBuffer };
    return context;
  });
  const draws = ['clear', 'drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced', 'drawRangeElements', 'blitFramebuffer', 'clearBufferfv'];
  const { clear } = WebGLRenderingContext.prototype;
  const clears = new Map([[WebGLRenderingContext, clear], [WebGL2RenderingContext, WebGL2RenderingContext.prototype.clear]]);
  const beforeDrawing = (gl) => {
    const known = gl.canvas[CONTEXT];
    if (!known?.wasShown || gl.getParameter(gl.FRAMEBUFFER_BINDING)) return;
    known.wasShown = false;
    if (!known.keeps) clearAsTheBrowserWould(gl, clears.get(gl.constructor));
  };
  for (const { prototype } of clears.keys()) {
    for (const name of draws) {
      replace(prototype, name, (draw) => function (...args) {
        beforeDrawing(this);
        return draw.apply(this, args);
      });
    }
    replace(prototype, 'getExtension', (get) => function (name) {
      const extension = get.call(this, name);
      for (const method in extension) {
        if (!/^(multiD|d)raw(Arrays|Elements)/.test(method) || Object.hasOwn(extension, method)) continue;
        replace(extension, method, (draw) => (...args) => (beforeDrawing(this), draw.apply(extension, args)));
      }
      return extension;
    });
  }
}

function clearAsTheBrowserWould(gl, clear) {
  const settings = [
    ['clearColor', gl.COLOR_CLEAR_VALUE, [0, 0, 0, 0]],
    ['colorMask', gl.COLOR_WRITEMASK, [true, true, true, true]],
    ['clearDepth', gl.DEPTH_CLEAR_VALUE, [1]],
    ['depthMask', gl.DEPTH_WRITEMASK, [true]],
    ['clearStencil', gl.STENCIL_CLEAR_VALUE, [0]],
  ];
  const before = settings.map(([, name]) => gl.getParameter(name));
  const isCut = gl.isEnabled(gl.SCISSOR_TEST);
  gl.disable(gl.SCISSOR_TEST);
  settings.forEach(([set, , values]) => gl[set](...values));
  clear.call(gl, gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
  settings.forEach(([set], place) => (before[place].length ? gl[set](...before[place]) : gl[set](before[place])));
  if (isCut) gl.enable(gl.SCISSOR_TEST);
}
