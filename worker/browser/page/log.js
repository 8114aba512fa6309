// The console, dialogs and uncaught errors, as lines of the log.

/** JSON, for what JSON leaves out too. */
function toJson(value) {
  return real.stringify(value, (_, it) => {
    if (typeof it === 'bigint') return String(it);
    if (it instanceof Map) return Object.fromEntries(it);
    return it instanceof Set || (ArrayBuffer.isView(it) && it.length >= 0) ? [...it] : it;
  });
}

function describe(value) {
  try {
    const isData = value !== null && typeof value === 'object' && !(value instanceof Error);
    return isData ? toJson(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/** Fills in the marks of the first value, as the console does. */
function format([...values]) {
  const fill = (mark) => (values.length === 0 ? mark : mark === '%c' ? (values.shift(), '') : describe(values.shift()));
  const first = typeof values[0] === 'string' ? [values.shift().replace(/%[sdifoOc]/g, fill)] : [];
  return [...first, ...values.map(describe)].join(' ');
}

function holdLog(log) {
  const levels = { log: '', info: '', debug: '', trace: '', table: '', dir: '', warn: 'console.warn: ', error: 'console.error: ' };
  for (const [level, prefix] of Object.entries(levels)) console[level] = (...values) => log(prefix + format(values));
  console.assert = (holds, ...values) => holds || log(`console.assert: ${format(values)}`);
  const uncaught = (what, error) => {
    const calls = String(error?.stack ?? '').split('\n').filter((line) => /^ {4}at .*\/\/localhost\//.test(line));
    log([`${what} ${describe(error)}`, ...calls].join('\n'));
  };
  self.addEventListener('error', (event) => {
    // A worker has logged its own.
    if (!(event instanceof ErrorEvent) || (self.window && event.error === null && event.message.startsWith('Uncaught'))) return;
    uncaught('Uncaught', event.error ?? event.message);
  });
  self.addEventListener('unhandledrejection', (event) => uncaught('Uncaught (in promise)', event.reason));
  if (!self.window) return;
  self.alert = (text) => log(`alert: ${text}`);
  self.confirm = (text) => (log(`confirm: ${text}`), true);
  self.prompt = (text, usual = '') => (log(`prompt: ${text}`), usual);
  self.open = (address) => (log(`open: ${address}`), null);
}
