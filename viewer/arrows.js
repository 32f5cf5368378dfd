// From each wait to what it waited for.
import { threadTrack } from './blocks.js';
import { isWaiting } from './categories.js';
import { clamp } from './format.js';
import { sameMs } from './scene.js';
import { best } from './tables.js';

/** @import { Scene } from './scene.js' */

const mostArrows = 200;

/** @param {TimedEvent} event @param {number} time @returns {ArrowEnd} */
function pointOn(event, time) {
  return { track: event.track, lane: event.lane, time: clamp(time, event.start, event.end) };
}

/** The innermost thing that a thread did just then. @param {Scene} scene @param {number} thread @param {number} time */
function pointAt(scene, thread, time) {
  const events = scene.eventsIn(
    { start: time - sameMs, end: time + sameMs },
    (track) => track.thread === thread,
  );
  return { track: threadTrack(thread), lane: best(events, (event) => event.lane)?.lane ?? 0, time };
}

/** The GPU work that ended last during a wait. @param {Scene} scene @param {TimedEvent} wait */
function workThatEnded(scene, wait) {
  const ended = scene
    .eventsIn(wait, (track) => track.thread < 0)
    .filter((work) => work.end <= wait.end + sameMs);
  return best(ended, (work) => work.end - work.lane * sameMs);
}

/** @param {Scene} scene @param {TimedEvent} wait @param {boolean} strong @returns {Arrow | undefined} */
function arrowOf(scene, wait, strong) {
  const { link } = wait;
  const forGpu = wait.category === 'gpu-wait';
  const work =
    forGpu && (link || wait.kind === 'gpu-wait') ? workThatEnded(scene, wait) : undefined;
  const from = pointOn(wait, wait.end - (wait.end - wait.start) / 5);
  // The input names the call that was waited for, never the work.
  if (work && !link) return { from, to: pointOn(work, work.end), strong, guessed: true };
  if (!link || link.thread < 0 || (!forGpu && link.thread === wait.thread)) return undefined;
  if (link.time === null)
    return { from, to: pointAt(scene, link.thread, wait.end), strong, guessed: true };
  if (!forGpu) return { from, to: pointAt(scene, link.thread, link.time), strong, guessed: false };
  return work
    ? { from, to: pointOn(work, work.end), strong, guessed: false }
    : {
        from: pointOn(wait, (wait.start + wait.end) / 2),
        to: pointAt(scene, link.thread, link.time),
        strong,
        guessed: false,
      };
}

/**
 * From the presenting thread's wait, through each further one, to the culprit.
 * @param {Scene} scene @param {Slowdown} cause @param {TimedEvent | undefined} culprit @returns {Arrow[]}
 */
function chainArrows(scene, cause, culprit) {
  const place = (/** @type {Activity} */ activity, /** @type {TimedEvent | undefined} */ event) =>
    event ?? {
      start: activity.start,
      end: activity.end,
      track: threadTrack(activity.thread),
      lane: 0,
    };
  const steps = cause.chain.map((wait) => place(wait, scene.eventOf(wait)));
  if (culprit || (cause.thread >= 0 && cause.end > cause.start)) steps.push(place(cause, culprit));
  return steps.slice(1).flatMap((to, i) => {
    const from = steps[i];
    if (from.track === to.track) return [];
    const middle = (Math.max(from.start, to.start) + Math.min(from.end, to.end)) / 2;
    const end = (/** @type {typeof to} */ step) => ({
      track: step.track,
      lane: step.lane,
      time: clamp(middle, step.start, step.end),
    });
    return [{ from: end(from), to: end(to), strong: true, guessed: false }];
  });
}

/**
 * A worker's wait for its next job has an arrow only while it is pointed at or selected.
 * @param {Scene} scene @param {Interval} view
 * @param {{cause?: Slowdown, culprit?: TimedEvent, picked: (TimedEvent | undefined)[],
 *          matters: (wait: TimedEvent) => boolean, leastMs: number}} focus
 */
export function arrowsInView(scene, view, { cause, culprit, picked, matters, leastMs }) {
  const chain = cause ? chainArrows(scene, cause, culprit) : [];
  const chained = chain.length ? (cause?.chain.map((wait) => scene.eventOf(wait)) ?? []) : [];
  const waits = scene
    .eventsIn(view)
    .filter(
      (event) =>
        isWaiting(event.category) &&
        (picked.includes(event) || (event.end - event.start >= leastMs && matters(event))) &&
        !chained.includes(event),
    );
  return [
    ...waits
      .slice(0, mostArrows)
      .flatMap((wait) => arrowOf(scene, wait, picked.includes(wait)) ?? []),
    ...chain,
  ];
}
