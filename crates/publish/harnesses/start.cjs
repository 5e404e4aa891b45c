// Runs the `program` in `unit.json` as a module would run, and then its `tests`, unless those are null.
// It makes the file that its argument names once the tests have run to their end.
"use strict";
const { readFileSync, writeFileSync } = require("fs");
const vm = require("vm");

const unit = JSON.parse(readFileSync(`${__dirname}/unit.json`, "utf8"));
const mark = process.argv.splice(2)[0];
const exitAtOnce = process.reallyExit.bind(process);

const MODULE_NAMES = ["exports", "require", "module", "__filename", "__dirname"];
// The tests get these as they were before the program ran.
const BUILT_INS = "Array BigInt Boolean Error JSON Map Math Number Object Set String console require".split(" ");
// What a comparison calls without naming it.
const IMPLIED = ["toJSON", "toString", "valueOf", "join"];

/** The numbers with which the rows were proved, since some tests draw their inputs. */
function seededRandom() {
  let state = 1;
  return function random() {
    state = (state * 48271) % 2147483647;
    return ((state * 16807) % 2147483647) / 2147483647;
  };
}

/** Makes a function that fails the run if a method which the tests use has been replaced. */
function guardBuiltIns() {
  const holders = [JSON, Math, Object, Array, Number];
  for (const kind of [Object, Array, String, Number]) holders.push(kind.prototype);
  if (/require\(["'](node:)?assert/.test(unit.tests)) holders.push(require("assert"));

  const guarded = [];
  for (const holder of holders) {
    for (const name of new Set([...IMPLIED, ...(unit.tests.match(/(?<=\.)\w+/g) ?? [])])) {
      if (name === "toJSON" || typeof holder[name] === "function") guarded.push([holder, name, holder[name]]);
    }
  }
  return () => {
    for (let index = 0; index < guarded.length; index++) {
      const { 0: holder, 1: name, 2: original } = guarded[index];
      if (holder[name] !== original) exitAtOnce(1);
    }
  };
}

/** Gives the promises on which the tests wait. node just ends if nothing can settle them. */
function watchPromises(program) {
  const waiting = new Set();
  const programLines = program.split(/\r\n|[\n\r\u2028\u2029]/).length;
  const init = (promise, parent) => {
    if (!parent) return;
    const frames = String(new Error().stack).split("\n").slice(2);
    const caller = frames.find((frame) => !/promise_hooks|Promise\.(then|catch|finally) /.test(frame));
    if (Number(/main\.js:(\d+)/.exec(caller)?.[1]) > programLines) waiting.add(promise);
  };
  const forget = (promise) => waiting.delete(promise);
  require("v8").promiseHooks.createHook({ init, before: forget, settled: forget });
  return waiting;
}

function start() {
  Math.random = seededRandom();
  const ownModule = { exports: {} };
  const requireWith = (main) => Object.assign((name) => require(name), { resolve: require.resolve, main });
  // A script that asks whether it is the main one must not start beside tests.
  const ownRequire = requireWith(unit.tests === null ? ownModule : module);
  const builtIns = BUILT_INS.map((name) => (name === "require" ? ownRequire : globalThis[name]));

  const program = unit.program.replace(/^#!/, "//");
  // By itself, a program cannot take its tests into a comment or a string.
  vm.compileFunction(program, MODULE_NAMES);
  // The tests stand in the program's scope, and the program's function returns them.
  const ending = unit.tests === null ? "" : `function (${BUILT_INS}, process) { {\n${unit.tests}\n} }`;
  const code = `return function (${MODULE_NAMES}) {${program}\n;return ${ending}}`;
  const compiled = vm.compileFunction(code, BUILT_INS, { filename: "main.js" })(...builtIns);
  const load = () => compiled.call(ownModule.exports, ownModule.exports, ownRequire, ownModule, "main.js", ".");
  if (unit.tests === null) {
    load();
    return;
  }

  const guard = guardBuiltIns();
  const textOf = Function.prototype.call.bind(Function.prototype.toString);
  // `console.assert` only prints, so the tests get one that counts.
  const ownConsole = Object.create(console);
  ownConsole.assert = (isTrue) => (isTrue ? guard() : exitAtOnce(1));
  const replaced = { console: ownConsole, require: requireWith(ownModule) };
  const ofTests = builtIns.map((value, index) => replaced[BUILT_INS[index]] ?? value);
  const conclude = (code = process.exitCode) => {
    guard();
    if (Number(code ?? 0) !== 0) exitAtOnce(1);
    writeFileSync(mark, "");
    exitAtOnce(0);
  };
  // Tests may end themselves with an exit code, which a program may not.
  ofTests.push(new Proxy(process, { get: (_, name) => (name === "exit" ? conclude : process[name]) }));
  process.exit = () => exitAtOnce(1);
  const waiting = /\b(await|then)\b/.test(unit.tests) ? watchPromises(program) : new Set();
  // node exits by itself when nothing is left to do, so the tests that wait for something have run too.
  process.on("beforeExit", () => process.exitCode && exitAtOnce(1));
  process.on("exit", (code) => conclude(waiting.size > 0 ? 1 : code));

  const tests = load();
  // A `return` at the program's top skips the tests.
  if (typeof tests !== "function" || textOf(tests) !== ending) exitAtOnce(1);
  guard();
  tests(...ofTests);
}

// This comes before any handler of the program, which could swallow a failed test.
process.on("uncaughtException", (thrown) => {
  try {
    writeFileSync(2, `${thrown}\n`);
  } finally {
    exitAtOnce(1);
  }
});
start();
