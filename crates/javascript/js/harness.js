// Runs programs on request. `host.rs` in the crate `toolchain` describes the requests. Their one
// field is JSON: an `action`, the `program`, and its `tests` or null.
//
// A program that has the process alone runs as a module would. Any other gets a context of its own.
"use strict";
const fs = require("fs");
const vm = require("vm");

const [requests, answers] = process.env.BUGSMITH_PIPES.split(" ").map(Number);
const { readSync, writeSync } = fs;
const { parse } = JSON;
const exitAtOnce = process.reallyExit.bind(process);

const MODULE_NAMES = ["exports", "require", "module", "__filename", "__dirname"];
// The tests get these as they were before the program ran. In a context, it also makes them fast.
const BUILT_INS = "Array BigInt Boolean Error JSON Map Math Number Object Set String console require".split(" ");
// What a comparison calls without naming it.
const IMPLIED = ["toJSON", "toString", "valueOf", "join"];
const WAITS = /\b(await|then)\b/;
// What node makes is of the process's own classes, and not of a context's. These hand over no object.
const HARMLESS_GLOBALS = "console global process setTimeout clearTimeout setImmediate queueMicrotask".split(" ");
const OTHER_MODULE = /\brequire\b(?!\(["'](node:)?(fs|readline|assert|assert\/strict)["']\))/;

/** The run that is under way. No program can name it, so the token stays here. */
let run = null;

function readRequest() {
  const chunks = [];
  do {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const count = readSync(requests, chunk);
    if (count === 0) exitAtOnce(0);
    chunks.push(chunk.subarray(0, count));
  } while (chunks.at(-1).at(-1) !== 10);

  const [token, steps, , sharing, field] = Buffer.concat(chunks).toString().trimEnd().split(" ");
  const order = parse(Buffer.from(field, "hex").toString());
  const state = { check: 0, verdict: "", message: "", hasEnded: false, isIdle: false, isReported: false };
  const mostSteps = Math.min(Number(steps), Number.MAX_SAFE_INTEGER);
  return { ...order, ...state, token, mostSteps, stepsLeft: () => mostSteps, isShared: sharing === "shared" };
}

function report(stays) {
  const left = run.stepsLeft();
  const verdict = left < 0 ? "timeout" : run.verdict;
  const steps = run.mostSteps - Math.max(left, 0);
  const text = `${verdict}\0${steps}\0${run.check}\0${stays ? "stays" : ""}\0${run.message}`;
  writeSync(answers, `\n${run.token} ${Buffer.from(text).toString("hex", 0, 8000)}\n`);
  run.isReported = true;
}

/** Only the first failure counts, even if the program catches it. */
function noteFailure(verdict, message) {
  if (run.verdict !== "") return;
  run.verdict = verdict;
  run.message = message;
}

function describe(thrown) {
  try {
    // The later lines of this error name the machine's folders.
    return thrown?.code === "MODULE_NOT_FOUND" ? String(thrown).split("\n")[0] : String(thrown);
  } catch {
    return "an exception that has no text";
  }
}

function verdictOf(thrown) {
  if (thrown?.code === "ERR_ASSERTION") return "fail";
  // A buffer lies outside the heap, so node throws where it would otherwise abort.
  if (thrown?.message === "Array buffer allocation failed") return "memory_limit";
  return "error";
}

function stopFor(thrown) {
  noteFailure(verdictOf(thrown), describe(thrown));
  finish(run.isShared && process.getActiveResourcesInfo().length === 0);
}

function finish(stays) {
  if (run.isReported) return;
  if (!stays) {
    report(false);
    exitAtOnce(0);
  }
  // What the program has left to do right now comes first.
  setImmediate(reportAndGoOn, run);
}

function reportAndGoOn(ended) {
  if (ended.isReported) return;
  const isIdle = process.getActiveResourcesInfo().every((name) => name === "Immediate");
  if (!isIdle) finish(false);
  report(true);
  serve();
}

/** Nothing is left to do, so the tests that wait for something have run too. */
function whenIdle() {
  if (run.isShared) {
    if (run.hasEnded) concludeTests(0);
    finish(true);
  } else if (run.tests !== null) {
    // A runner such as `node:test` may still set the exit code.
    run.isIdle = true;
    noteExitCode(process.exitCode);
  }
}

function whenExiting(code) {
  if (run.isReported) return;
  if (run.isIdle && run.hasEnded) concludeTests(code);
  report(false);
}

function noteExitCode(code) {
  if (Number(code ?? 0) !== 0) noteFailure("fail", `set the exit code ${code}`);
}

function concludeTests(exitCode) {
  run.guard?.();
  noteExitCode(exitCode);
  if (run.waiting?.size > 0) noteFailure("early_exit", "left its tests waiting for a promise");
  if (run.check === 0 && run.tests?.includes("bugsmithStart(")) {
    noteFailure("early_exit", "none of its tests' checks has run");
  }
  noteFailure("pass", "");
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

/** The same numbers in every run, since some tests draw their inputs. */
function seededRandom() {
  let state = 1;
  return function random() {
    state = (state * 48271) % 2147483647;
    return ((state * 16807) % 2147483647) / 2147483647;
  };
}

/** The last program may have read `process.stdin` to its end. */
function renewStdin() {
  let stdin;
  const get = () => (stdin ??= fs.createReadStream(null, { fd: 0, autoClose: false }));
  Object.defineProperty(process, "stdin", { get, configurable: true });
}

/** It is null if the run could tell a context from a process of its own. */
function newContext() {
  const code = `${run.program}\n${run.tests ?? ""}`;
  if (OTHER_MODULE.test(code)) return null;
  if (run.tests !== null && (WAITS.test(run.tests) || /\b(instanceof|process)\b/.test(code))) return null;

  const context = vm.createContext();
  const realm = vm.runInContext("globalThis", context);
  const words = new Set(code.match(/\w+/g));
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (name in realm) continue;
    if (HARMLESS_GLOBALS.includes(name)) context[name] = globalThis[name];
    else if (words.has(name)) return null;
  }
  context.global = realm;
  context.console = Object.create(console);
  return { context, realm };
}

/** Makes a function that notes a failure if a method which the tests use has been replaced. */
function guardBuiltIns(realm) {
  const holders = [realm.JSON, realm.Math, realm.Object, realm.Array, realm.Number];
  for (const name of ["Object", "Array", "String", "Number"]) holders.push(realm[name].prototype);
  if (/require\(["'](node:)?assert/.test(run.tests)) holders.push(require("assert"));
  const names = new Set([...IMPLIED, ...(run.tests.match(/(?<=\.)\w+/g) ?? [])]);

  const guarded = [];
  for (const holder of holders) {
    for (const name of names) {
      if (name === "toJSON" || typeof holder[name] === "function") guarded.push([holder, name, holder[name]]);
    }
  }
  return () => {
    for (let index = 0; index < guarded.length; index++) {
      const { 0: holder, 1: name, 2: original } = guarded[index];
      if (holder[name] !== original) noteFailure("error", `replaces the built-in ${name}, which its tests use`);
    }
  };
}

/** `console.assert` only prints, so the tests get one that counts. */
function consoleOfTests() {
  const own = Object.create(console);
  own.assert = (isTrue) => {
    if (isTrue) return;
    noteFailure("fail", "Assertion failed");
    throw new Error("Assertion failed");
  };
  return own;
}

/** Tests may end themselves with an exit code, which a program may not. */
function processOfTests() {
  const exit = (code = process.exitCode) => {
    run.waiting = null;
    concludeTests(code);
    finish(false);
  };
  return new Proxy(process, { get: (_, name) => (name === "exit" ? exit : process[name]) });
}

/** The tests stand in the program's scope, and the program's function returns them. */
function testsAsFunction() {
  return `function (${BUILT_INS}, process, bugsmithStart) { {\n${run.tests}\n} }`;
}

function compile(context) {
  const program = run.program.replace(/^#!/, "//");
  // By itself, a program cannot take its tests into a comment or a string.
  const options = { filename: "main.js", parsingContext: context };
  vm.compileFunction(program, MODULE_NAMES, options);
  const ending = run.tests === null ? "" : `;return ${testsAsFunction()}`;
  const code = `return [() => bugsmithStepsLeft, function (${MODULE_NAMES}) {${program}\n${ending}}]`;
  return vm.compileFunction(code, [...BUILT_INS, "bugsmithStepsLeft"], options);
}

function start() {
  const own = run;
  if (own.isShared) renewStdin();
  const { context, realm } = (own.isShared && newContext()) || { realm: globalThis };
  own.isShared = context !== undefined;
  realm.Math.random = seededRandom();
  const ownModule = { exports: {} };
  const requireWith = (main) => Object.assign((name) => require(name), { resolve: require.resolve, main });
  // A script that asks whether it is the main one must not start beside tests.
  const ownRequire = requireWith(own.tests === null ? ownModule : module);
  const builtIns = BUILT_INS.map((name) => (name === "require" ? ownRequire : realm[name]));
  const [stepsLeft, program] = compile(context)(...builtIns, own.mostSteps);
  own.stepsLeft = stepsLeft;
  const load = () => program.call(ownModule.exports, ownModule.exports, ownRequire, ownModule, "main.js", ".");
  if (own.tests === null) {
    load();
    own.hasEnded = true;
    return;
  }

  own.guard = guardBuiltIns(realm);
  const expected = testsAsFunction();
  const textOf = Function.prototype.call.bind(Function.prototype.toString);
  const replaced = { console: consoleOfTests(), require: requireWith(ownModule) };
  const ofTests = builtIns.map((value, index) => replaced[BUILT_INS[index]] ?? value);
  if (WAITS.test(own.tests)) own.waiting = watchPromises(own.program);
  ofTests.push(processOfTests(), (check) => {
    own.guard();
    if (own.verdict === "" && stepsLeft() >= 0) own.check = check;
  });
  const tests = load();
  // A `return` at the program's top skips the tests.
  if (typeof tests === "function" && textOf(tests) === expected) {
    tests(...ofTests);
    own.hasEnded = true;
  }
}

function serve() {
  for (run = readRequest(); run.action === "parse"; run = readRequest()) {
    try {
      compile();
      noteFailure("pass", "");
    } catch (thrown) {
      noteFailure("syntax_error", describe(thrown));
    }
    report(true);
  }
  try {
    start();
  } catch (thrown) {
    stopFor(thrown);
  }
}

process.on("uncaughtException", stopFor);
process.on("beforeExit", whenIdle);
process.on("exit", whenExiting);
const exitEarly = process.exit;
process.exit = (...code) => {
  run.isIdle = false;
  exitEarly(...code);
};
writeSync(answers, "\n");
serve();
