// The selected frame in words, the controls that choose another, and its link.
import { categoryTitles } from './categories.js';
import { byId, element, fill, inputById, reasonLines, swatch } from './dom.js';
import { capitalised, formatCount, formatMoment, formatMs } from './format.js';
import { busyTimes } from './frame-chart.js';
import { firstIndex } from './tables.js';

/** @import { Focus } from './focus.js' */

/** The next stutter or slow stretch, going round at the ends. @param {Focus} focus @param {1 | -1} direction */
export function stepToStutter(focus, direction) {
  const { stops } = focus.capture;
  const after = firstIndex(stops.length, (i) =>
    direction > 0 ? stops[i] > focus.frame : stops[i] >= focus.frame,
  );
  focus.showFrame(stops.at((direction > 0 ? after : after - 1) % stops.length) ?? -1);
}

/** @param {Focus} focus */
function describeFrame({ capture, frame, cause }) {
  const { frames, summary } = capture;
  const figures = [
    cause && `usually ${formatMs(cause.expected_ms)} ms`,
    ...(frames.stride === 1 ? busyTimes(capture, frame) : []),
    `at ${formatMoment(frames.starts[frame], 1)}`,
  ];
  const command = element('code', '', capture.frameCommand(frame));
  const leftOut = summary.block_count > 0 && !capture.blockOf(frame);
  const undiagnosed = !cause && (frames.isStutter(frame) || frames.inStretch(frame));
  return [
    element(
      'h3',
      '',
      `${capitalised(capture.unit)} ${frames.numbers[frame]}: ${formatMs(frames.ms.values[frame])} ms`,
      frames.isStutter(frame) &&
        element('span', 'badge stutter', `stutter${cause?.count === 1 ? `: ${cause.title}` : ''}`),
      frames.inStretch(frame) &&
        element(
          'span',
          'badge slow',
          `slow stretch${cause && cause.count > 1 ? `: ${cause.title}` : ''}`,
        ),
      !cause &&
        !undiagnosed &&
        frames.isSlow(frame) &&
        element('span', 'badge slow', 'over the target'),
      frame === summary.typical && element('span', 'badge', 'typical'),
      element('span', 'faint', figures.filter(Boolean).join(' · ')),
    ),
    ...(cause ? reasonLines(cause) : []),
    (leftOut || undiagnosed) &&
      element(
        'p',
        'faint',
        `This report leaves out this frame's ${[leftOut && 'events', undiagnosed && 'cause'].filter(Boolean).join(' and ')}. Run `,
        command,
      ),
  ];
}

async function copyLink() {
  const control = byId('copy-link');
  // Where the clipboard is closed to the page, the address bar has the same link.
  const copied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  control.textContent = copied ? 'Copied' : 'Copy it from the address bar';
  setTimeout(() => {
    control.textContent = 'Copy link';
  }, 2000);
}

/** @param {Focus} focus */
export function showFramePanel(focus) {
  const { frames, summary, stops, undiagnosed } = focus.capture;
  const number = inputById('frame-number');
  let shown = -1;
  focus.listeners.push(() => {
    if (focus.frame === shown) return;
    shown = focus.frame;
    const place = firstIndex(stops.length, (i) => stops[i] >= shown);
    const total = `${undiagnosed ? 'the worst ' : ''}${formatCount(stops.length)}`;
    byId('stutter-place').textContent =
      stops[place] === shown ? `${formatCount(place + 1)} of ${total}` : '';
    number.value = String(frames.numbers[shown]);
    number.setCustomValidity('');
    fill(byId('frame-summary'), ...describeFrame(focus));
  });
  number.addEventListener('change', () => {
    const index = number.value ? frames.find(Number(number.value)) : -1;
    number.setCustomValidity(
      index < 0
        ? `The frames are ${frames.numbers[0]} to ${frames.numbers[frames.count - 1]}.`
        : '',
    );
    if (number.reportValidity()) number.blur();
    focus.showFrame(index);
  });
  byId('previous-stutter').addEventListener('click', () => stepToStutter(focus, -1));
  byId('next-stutter').addEventListener('click', () => stepToStutter(focus, 1));
  byId('typical-frame').addEventListener('click', () => focus.showFrame(summary.typical));
  byId('copy-link').addEventListener('click', copyLink);
  byId('stutter-controls').hidden = !stops.length;
  byId('frame-controls').hidden =
    byId('frame-summary').hidden =
    byId('copy-link').hidden =
      !frames.count;
  fill(
    byId('timeline-legend'),
    ...Object.entries({ ...categoryTitles, running: 'On a core', slow: 'Waiting for one' }).map(
      ([category, title]) => element('span', '', swatch(category), title),
    ),
  );
}
