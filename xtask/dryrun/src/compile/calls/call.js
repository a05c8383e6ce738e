// Imports a program, and prints the value of one call. mod.rs says how it reports.
(async () => {
  const fs = require('fs');
  const Module = require('module');
  const util = require('util');
  const MOST_ITEMS = 1000000;
  const WHOLE = { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity };
  const [, , call, given, , ...rest] = process.argv;
  const path = fs.realpathSync(given);
  // A module tells that it was started by finding its own path here.
  process.argv = [process.argv[0], call, ...rest];
  const text = fs.readFileSync(call, 'utf8');
  fs.unlinkSync(call);

  // Under `node -e`, each built-in module is a global, and so are `require` and its kin. In a script they are not.
  const ofEval = [...Module.builtinModules, 'require', 'module', 'exports', '__filename', '__dirname'];
  const load = require;
  for (const name of ofEval.filter((one) => !['console', 'process'].includes(one))) delete globalThis[name];
  if (Number.parseInt(process.versions.node) >= 19) {
    Object.defineProperty(globalThis, 'crypto', { get: () => load('crypto').webcrypto, configurable: true });
  }

  // What the module prints as it is imported, or from what that sets going, is no part of any call.
  const importing = new (load('async_hooks').AsyncLocalStorage)();
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (...parts) => importing.getStore() === true || write(...parts);

  let stage = 'import';
  process.on('exit', (status) => {
    if (stage === 'import') fs.writeSync(2, '\x1edryrun unloaded\x1f');
    if (stage === 'call' && !status) fs.writeSync(1, '(it exited, and returned nothing)\n');
  });

  /** A timer that the module left running must not keep it alive. @param {string} text @param {string} remark @param {number} status */
  function end(text, remark, status) {
    stage = 'over';
    write(text, () => process.stderr.write(remark, () => process.exit(status)));
  }

  /** @param {string} kind @param {string} details */
  function report(kind, details) {
    end('', `\x1edryrun ${kind}\x1f${details}`, 1);
  }

  /** Its exports, and a way to the top-level names that it does not export. */
  async function imported() {
    const door = Symbol.for('dryrun');
    const { _compile } = Module.prototype;
    Module.prototype._compile = function (source, name, ...more) {
      const way = name === path ? `\n;globalThis[Symbol.for('dryrun')] = function () { return eval(arguments[0]); };` : '';
      return _compile.call(this, source + way, name, ...more);
    };
    try {
      return [load(path), globalThis[door]];
    } catch (error) {
      if (!/^ERR_REQUIRE_(ESM|ASYNC_MODULE)$/.test(error?.code)) throw error;
      return [await import(load('url').pathToFileURL(path)), undefined];
    }
  }

  const hiddenParts = [];
  let isJson = true;
  class Unprintable extends Error {}

  /** Only the debugger can see them. @param {object} value @returns {boolean} */
  function hasPrivateFields(value) {
    const session = new (load('inspector').Session)();
    let found = false;
    session.connect();
    globalThis[Symbol.for('dryrun value')] = value;
    session.post('Runtime.evaluate', { expression: "globalThis[Symbol.for('dryrun value')]" }, (_, { result }) => {
      session.post('Runtime.getProperties', { objectId: result.objectId, ownProperties: true }, (_, all) => {
        found = all.privateProperties?.some((field) => field.value && field.value.type !== 'function');
      });
    });
    session.disconnect();
    return found;
  }
  const privacyByClass = new Map([[Object.prototype, false], [null, false]]);

  /** What prints as this text. @param {string} text */
  function printedAs(text) {
    isJson = false;
    return { [util.inspect.custom]: () => text };
  }

  /** A copy with an array in place of each iterator. It notes what JSON would lose. @param {object[]} around */
  function plain(value, around) {
    const inner = (part) => plain(part, [...around, value]);
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (Object(value) !== value) {
      isJson &&= value === null || Number.isFinite(value) || ['string', 'boolean'].includes(typeof value);
      return value;
    }
    if (around.includes(value)) return printedAs('[Circular]');
    if (value instanceof Error) return printedAs(`${value.name}(${util.inspect(value.message, WHOLE)})`);
    if (ArrayBuffer.isView(value) || (typeof value.toJSON === 'function' && value.toJSON() !== null)) return value;
    if (Array.isArray(value)) {
      isJson &&= Object.keys(value).length >= value.length;
      return value.map(inner);
    }
    if (typeof value.next === 'function' && Symbol.iterator in value) {
      const items = [];
      for (const item of value) {
        if (items.push(inner(item)) > MOST_ITEMS) throw new Unprintable(`it yields over ${MOST_ITEMS} items`);
      }
      return items;
    }
    if (['Set', 'Map', 'RegExp', 'Date', 'ArrayBuffer'].includes(kind)) {
      isJson = false;
      return kind === 'Set' || kind === 'Map' ? new globalThis[kind]([...value].map(inner)) : value;
    }
    if (typeof value === 'function' || ['WeakMap', 'WeakSet', 'WeakRef', 'Promise', 'AsyncGenerator'].includes(kind)) {
      hiddenParts.push(`a \`${kind}\``);
      return printedAs(kind === 'Promise' ? '[Promise that nothing awaited]' : util.inspect(value, WHOLE));
    }
    const prototype = Object.getPrototypeOf(value);
    if (!privacyByClass.has(prototype)) privacyByClass.set(prototype, hasPrivateFields(value));
    if (privacyByClass.get(prototype)) {
      hiddenParts.push(`a \`${prototype.constructor.name}\` with private fields`);
      return printedAs(`${util.inspect(value, WHOLE)} with private fields`);
    }
    if (util.types.isBoxedPrimitive(value)) return value;
    const fields = Object.entries(value).map(([name, part]) => [name, { value: inner(part), enumerable: true }]);
    return Object.create(prototype, Object.fromEntries(fields));
  }

  /** JSON, unless that would lose something, as it would of NaN or a Set. @returns {string} */
  function shown(value) {
    if (typeof value === 'bigint') return String(value);
    try {
      const whole = plain(value, []);
      return isJson ? JSON.stringify(whole) : util.inspect(whole, WHOLE);
    } catch (error) {
      const isOurs = error instanceof RangeError && !error.stack.includes(path);
      throw isOurs ? new Unprintable(`${error.name}: ${error.message}`) : error;
    }
  }

  try {
    new (load('vm').Script)(text);
  } catch (error) {
    return report('invalid', `Node says: ${error.message}`);
  }
  const own = new Map();
  const asked = [];
  let missing;
  const reportMissing = (name) => report('missing', [name, ...[...own.keys()].filter((key) => typeof own.get(key) === 'function')].join(' '));
  try {
    const [exported, inside] = await importing.run(true, imported);
    stage = 'call';
    for (const all of [exported?.default, exported]) {
      if (typeof all === 'function') {
        own.set(load('path').parse(path).name, all);
        if (all.name && all.name !== 'default') own.set(all.name, all);
      }
      if (Object(all) === all) Object.entries(all).forEach(([name, value]) => name === 'default' || own.set(name, value));
    }
    const isUnexported = (name) => {
      try {
        const value = inside(name);
        return value !== globalThis[name] && !['require', 'module', 'exports'].includes(name);
      } catch {
        return false;
      }
    };
    const assigned = new Map();
    let usesOwn = false;
    const scope = new Proxy({}, {
      has(_, name) {
        if (['eval', 'arguments', 'require'].includes(name)) return false;
        asked.push(name);
        const isOwn = own.has(name) || isUnexported(name);
        usesOwn ||= isOwn;
        if (!isOwn && !(name in globalThis)) missing = name;
        return isOwn;
      },
      set: (_, name, value) => assigned.set(name, value),
      get: (_, name) => (typeof name === 'symbol' ? undefined : assigned.has(name) ? assigned.get(name) : own.has(name) ? own.get(name) : inside(name)),
    });
    // The call's own variables are declared inside, and so leave the program's alone.
    const value = await new Function('require', 'with (arguments[1]) return (function () { return eval(arguments[0]); })(arguments[2])')(load, scope, text);
    // A built-in such as `escape` must not stand in for the function that was to be written.
    if (!usesOwn) return asked.length ? reportMissing(asked[0]) : report('invalid', 'it names no function');
    const printed = shown(value);
    end(`${printed}\n`, hiddenParts.length ? `\x1edryrun hidden\x1f${hiddenParts[0]}` : '', 0);
  } catch (error) {
    if (error instanceof Unprintable) return report('unprintable', error.message);
    if (error?.message === `${missing} is not defined`) return reportMissing(missing);
    const words = error instanceof Error ? `${error.name}: ${error.message}` : `Uncaught ${shown(error)}`;
    const frames = String(error?.stack).split('\n').filter((line) => /^ +at /.test(line) && !/\[eval\]|node:/.test(line));
    process.stderr.write(`${words}\n`);
    report(stage === 'import' ? 'unloaded' : 'raised', [words, ...frames, '    at the call', ''].join('\n'));
  }
})();
