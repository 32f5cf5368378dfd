// Two callbacks without a name, each slow in one frame.
const fs = require("node:fs");

const file = fs.openSync(__filename);
const jobs = [];
let sum = 0;

jobs.push(() => {
  for (const end = performance.now() + 150; performance.now() < end; ) sum++;
});
jobs.push(() => {
  for (const end = performance.now() + 150; performance.now() < end; ) sum--;
});

for (let frame = 1; frame <= 240; frame++) {
  if (frame % 80 === 0) jobs.shift()?.();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
  fs.fsyncSync(file);
}
console.log(sum);
