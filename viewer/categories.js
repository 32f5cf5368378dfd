// The few colours that stand for the many kinds of call. Each is a variable in theme.css.

/** @type {Record<string, string>} */
export const categoryTitles = {
  compile: 'Compile',
  memory: 'Upload, allocate',
  io: 'File I/O',
  api: 'Other calls',
  zone: 'Zone',
  code: 'Sampled code',
  gpu: 'GPU work',
  'gpu-wait': 'Wait for GPU',
  wait: 'Wait, sleep',
};

/** @type {Record<string, string>} */
const categoryOfKind = {
  compile: 'compile',
  acceleration: 'memory',
  allocate: 'memory',
  upload: 'memory',
  create: 'memory',
  memory: 'memory',
  io: 'io',
  zone: 'zone',
  'gpu-wait': 'gpu-wait',
  readback: 'gpu-wait',
  poll: 'gpu-wait',
  present: 'gpu-wait',
  acquire: 'gpu-wait',
  lock: 'wait',
  wait: 'wait',
  sleep: 'wait',
  'event-wait': 'wait',
};

/** As enum fw_span_flag. */
export const spanFlags = { firstUse: 2, approximate: 4, pollLoop: 16, idle: 64, gpuWait: 128 };

/** @param {string} kind @param {number} flags */
export function categoryOf(kind, flags = 0) {
  if (flags & (spanFlags.gpuWait | spanFlags.pollLoop)) return 'gpu-wait';
  if (flags & spanFlags.firstUse) return 'compile';
  if (flags & spanFlags.idle) return 'wait';
  return categoryOfKind[kind] ?? 'api';
}

/** @param {string} category */
export function isWaiting(category) {
  return category === 'wait' || category === 'gpu-wait';
}
