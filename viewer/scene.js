// The events of the blocks in view, by track and lane.
import { threadTrack } from './blocks.js';
import { best, firstIndex, overlap } from './tables.js';

/** @import { Capture } from './capture.js' */

/** Half a nanosecond: times that differ by less are the same time. */
export const sameMs = 5e-7;
const mostSceneEvents = 100000;
const mostSceneBlocks = 64;
const loneSampleMs = 2;

/**
 * The blocks nearest the middle of an interval that are worth drawing together, in order.
 * @param {Block[]} blocks @param {Interval} interval @param {number} middle
 */
export function blocksToShow(blocks, interval, middle) {
  const distance = (/** @type {Block} */ block) =>
    Math.max(block.start - middle, middle - block.end, 0);
  const near = blocks
    .filter((block) => overlap(block, interval) >= 0)
    .sort((a, b) => distance(a) - distance(b));
  let events = 0;
  // Without frames, blocks are small and many.
  return near
    .filter((block, i) =>
      (events += block.events) <= mostSceneEvents ? i < mostSceneBlocks || !block.count : i < 2,
    )
    .sort((a, b) => a.number - b.number);
}

/**
 * The items of a lane that touch an interval.
 * @template {Interval} Item
 * @param {Item[]} lane @param {Interval} interval
 */
export function touching(lane, { start, end }) {
  return lane.slice(
    firstIndex(lane.length, (i) => lane[i].end >= start),
    firstIndex(lane.length, (i) => lane[i].start > end),
  );
}

/** @param {TimedEvent[]} events Those of one track. */
function intoLanes(events) {
  /** @type {TimedEvent[][]} */
  const lanes = [];
  /** @type {number[]} */
  const openEnds = [];
  events.sort((a, b) => (Math.abs(a.start - b.start) > sameMs ? a.start - b.start : b.end - a.end));
  for (const event of events) {
    while (openEnds.length && openEnds[openEnds.length - 1] <= event.start + sameMs) openEnds.pop();
    event.lane = openEnds.push(event.end) - 1;
    (lanes[event.lane] ??= []).push(event);
  }
  return lanes;
}

/** Joins samples that follow each other in one function. @param {TimedEvent[]} runs @param {TimedEvent} sample */
function addSample(runs, sample) {
  const last = runs.at(-1);
  const start = Math.max(sample.start, last?.end ?? -Infinity);
  if (sample.end <= start + sameMs) return;
  if (
    last?.name === sample.name &&
    last.kind === sample.kind &&
    start - last.end < (sample.end - start) / 2
  ) {
    last.end = sample.end;
  } else {
    // The CPU time that a sample stands for may lie anywhere since the one before.
    const known = sample.category === 'code' ? Math.max(start, sample.end - loneSampleMs) : start;
    runs.push({ ...sample, start: known, lane: -1 });
  }
}

export class Scene {
  /** @param {Capture} capture @param {BlockDetail[]} details In order. */
  constructor(capture, details) {
    this.blocks = details.map((detail) => detail.block);
    this.usage = new Map(details.flatMap((detail) => [...detail.usage]));
    /** @type {Map<string, Track>} */
    this.tracks = new Map();
    let seenUntil = -Infinity;
    for (const { block, events, samples, slices } of details) {
      // What reaches into the block before came with that one too.
      for (const event of events) {
        if (Math.min(event.start, event.issued) <= seenUntil) continue;
        this.trackFor(event.track, event.trackName, event.thread).lanes[0].push(event);
      }
      for (const sample of samples) {
        addSample(this.trackFor(sample.track, sample.trackName, sample.thread).samples, sample);
      }
      for (const slice of slices) {
        if (slice.start <= seenUntil) continue;
        this.trackFor(
          threadTrack(slice.thread),
          capture.threadName(slice.thread),
          slice.thread,
        ).slices.push(slice);
      }
      seenUntil = block.end + sameMs;
    }
    for (const track of this.tracks.values()) track.lanes = intoLanes(track.lanes[0]);
  }

  /** @param {string} key @param {string} name @param {number} thread */
  trackFor(key, name, thread) {
    const track = this.tracks.get(key) ?? {
      key,
      name,
      thread,
      lanes: [[]],
      samples: [],
      slices: [],
    };
    this.tracks.set(key, track);
    return track;
  }

  /** @param {Interval} interval @param {(track: Track) => boolean} wanted */
  eventsIn(interval, wanted = () => true) {
    return [...this.tracks.values()]
      .filter(wanted)
      .flatMap((track) =>
        [...track.lanes, track.samples].flatMap((lane) => touching(lane, interval)),
      );
  }

  /** The event that a wait or a cause stands for. @param {Activity} activity @param {string | null} sampledAs */
  eventOf(activity, sampledAs = null) {
    const events = this.eventsIn(activity, (track) => track.thread === activity.thread);
    const longest = (/** @type {(event: TimedEvent) => boolean} */ fits) =>
      best(events.filter(fits), (event) => overlap(event, activity) + event.lane * sameMs);
    return (
      longest((event) => event.name === activity.name) ??
      longest((event) => event.name === sampledAs)
    );
  }

  /** @param {Slowdown} cause @param {Interval} frame */
  culpritOf(cause, frame) {
    if (cause.kind !== 'gpu-work')
      return cause.end > cause.start ? this.eventOf(cause, cause.function) : undefined;
    // The cause names a pass by its path, and the work may run after the frame that waited began.
    const around = cause.end > cause.start ? cause : frame;
    const work = this.eventsIn(around, (track) => track.thread < 0);
    const named = work.filter(
      (event) => cause.name === event.name || cause.name?.endsWith(`/${event.name}`),
    );
    return best(named.length ? named : work, (event) => event.end - event.start);
  }
}
