// Calls fsync from many lines, prints "FUNCTION FILE LINE" for each, and is then killed.
const fs = require("node:fs");

// V8 does not tell of the lines from which it inlined a function, and Maglev gives all of a loop
// that it has peeled the loop's first line.
require("node:v8").setFlagsFromString("--no-turbo-inlining --no-maglev-inlining");
if (parseInt(process.versions.v8) >= 14) {
  require("node:v8").setFlagsFromString("--no-maglev-loop-peeling");
}

const file = fs.openSync(__filename);
let calls = 0;
let period = 1;

function tell() {
  const [, name, source, line] = new Error().stack.split("\n")[3].match(/at (\S+) .*\/(.*):(\d+):/);
  fs.writeSync(1, `${name} ${source} ${line}\n`);
  fs.fsyncSync(file);
  // Hundreds of new stacks in a few milliseconds would fill the ring.
  for (const end = performance.now() + 1; performance.now() < end; );
}

function stop() {
  if (++calls % period === 0) tell();
}

// In brackets, so it is compiled together with the script.
const open = (function open(door) {
  if (door === 1) stop();
  else stop();
});

function enter(turn) {
  if (turn % 3 === 0) stop();
  for (let door = 0; door < turn % 4; door++) open(door);
  stop();
  return (turn * 75 + 74) % 65537;
}

function main() {
  for (let i = 0, turn = 1; i < 300000; i++) {
    // At first it is interpreted, and then in baseline code.
    period = i < 30 ? 1 : i < 2000 ? 101 : 10007;
    turn = enter(turn);
    stop();
  }
  process.kill(process.pid, "SIGKILL");
}

main();
