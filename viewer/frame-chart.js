// Every frame's time, with the target line and the slow and stutter frames marked.
import { element, showTooltip } from './dom.js';
import { capitalised, formatDuration, formatMoment, formatMs } from './format.js';
import { Surface, colour, tickStep, ticks } from './surface.js';
import { best, firstIndex, overlap } from './tables.js';
import { TimeAxis } from './viewport.js';

/** @import { Capture } from './capture.js' */
/** @import { Focus } from './focus.js' */

export const chartMargins = { left: 52, top: 16, bottom: 20 };
const snapPixels = 6;
const labelPixels = 72;

/**
 * Draws the lines and labels of a scale of milliseconds, and returns the function that gives a y.
 * @param {Surface} surface @param {number} topMs
 */
export function paintMsScale(surface, topMs) {
  const { left, top, bottom } = chartMargins;
  const height = surface.height - top - bottom;
  const y = (/** @type {number} */ ms) => top + height * (1 - Math.min(1, ms / topMs));
  for (const ms of ticks(0, topMs, tickStep(topMs, height / 20))) {
    surface.box('grid', left, Math.round(y(ms)), surface.width - left, 1);
    surface.text('faint', `${Number(ms.toPrecision(6))} ms`, left - 6, y(ms), 'right');
  }
  return y;
}

/**
 * Marks every value that is off the scale, and names as many as fit, the highest first.
 * @param {Surface} surface @param {{x: number, ms: number}[]} points @param {number} topMs
 */
export function paintOffScale(surface, points, topMs) {
  /** @type {{x: number, ms: number}[]} */
  const named = [];
  for (const point of points.filter(({ ms }) => ms > topMs).sort((a, b) => b.ms - a.ms)) {
    const { x, ms } = point;
    surface.box('text', x - 2, chartMargins.top - 1, 5, 2);
    if (named.some((other) => Math.abs(other.x - x) < labelPixels || other.ms === ms)) continue;
    named.push(point);
    const side = x > surface.width - labelPixels ? -1 : 1;
    const label = `↑${formatDuration(ms)}`;
    const { width } = surface.context.measureText(label);
    // A stutter's triangle may lie there.
    surface.box('panel', side < 0 ? x - 7 - width : x + 7, 2, width, 12);
    surface.text('text', label, x + 7 * side, 8, side < 0 ? 'right' : 'left');
  }
}

/** "CPU 3.1 ms" and "GPU 7.0 ms", where known. @param {Capture} capture @param {number} index */
export function busyTimes({ frames }, index) {
  return Object.entries({ CPU: frames.cpu, GPU: frames.gpu }).flatMap(([name, series]) => {
    const ms = frames.meanBusy(series, index, index + 1);
    return ms >= 0 ? [`${name} ${formatMs(ms)} ms`] : [];
  });
}

/** @param {Capture} capture @param {number} index */
export function frameTooltip(capture, index) {
  const { frames, unit } = capture;
  const cause = capture.causeOf(index);
  return [
    element(
      'b',
      '',
      `${capitalised(unit)} ${frames.numbers[index]}: ${formatMs(frames.ms.values[index])} ms`,
    ),
    [`at ${formatMoment(frames.starts[index], 10)}`, ...busyTimes(capture, index)].join(' · '),
    frames.isStutter(index) && !cause && 'Stutter',
    cause && `${cause.count > 1 ? 'Slow stretch' : 'Stutter'}: ${cause.title}`,
    cause && element('span', 'code', cause.function ?? cause.name),
  ];
}

/** The name of a frame's colour. @param {Capture} capture @param {number} index */
export function frameColour({ frames }, index) {
  return frames.isStutter(index) ? 'stutter' : frames.isSlow(index) ? 'slow' : 'frame';
}

export class FrameChart {
  /** @param {Focus} focus @param {(index: number) => void} open */
  constructor(focus, open) {
    this.focus = focus;
    this.capture = focus.capture;
    this.surface = new Surface('frame-chart', () => this.paint());
    this.axis = new TimeAxis(this.surface, focus.chartView, chartMargins.left);
    focus.listeners.push(() => this.surface.redraw());
    const isInRange = (/** @type {number} */ x) => focus.rangeHolds(this.axis.time(x));
    this.surface.canvas.addEventListener('dblclick', ({ offsetX }) => {
      if (focus.range && isInRange(offsetX)) focus.chartView.fit(focus.range, 0.05);
    });
    this.axis.listen({
      // A click inside the range may be the first of a double click.
      click: ({ offsetX }) => isInRange(offsetX) || open(this.frameAt(offsetX)),
      hover: (event) => showTooltip(event, frameTooltip(this.capture, this.frameAt(event.offsetX))),
      select: (range) => {
        focus.set({ range, event: undefined });
        focus.fit();
      },
    });
  }

  /** The worst stutter near that place, or else the longest frame there. @param {number} x */
  frameAt(x) {
    const { frames } = this.capture;
    const { axis } = this;
    const [first, end] = frames.between(axis.time(x - snapPixels), axis.time(x + snapPixels));
    const near = end - first > 3 ? this.stuttersIn(first, end) : [];
    const [from, to] = frames.between(axis.time(x - 0.5), axis.time(x + 0.5));
    const diagnosed = near.filter((index) => this.capture.stops.includes(index));
    return (
      best(diagnosed.length ? diagnosed : near, (index) => frames.ms.values[index]) ??
      (from < to ? frames.ms.over(from, to).peak : frames.at(axis.time(x)))
    );
  }

  /** @param {number} first @param {number} end */
  stuttersIn(first, end) {
    const { stutters } = this.capture.frames;
    const place = (/** @type {number} */ index) =>
      firstIndex(stutters.length, (i) => stutters[i] >= index);
    return stutters.slice(place(first), place(end));
  }

  paint() {
    const {
      surface,
      axis,
      capture: { frames, stats },
    } = this;
    axis.measure();
    const [first, end] = frames.between(axis.view.start, axis.view.end);
    const { mean, peak } = frames.ms.over(first, end);
    // One loading screen must not flatten all the other frames.
    const highestMs =
      Math.min(frames.ms.values[peak], Math.max(10 * mean, 6 * stats.target_ms)) || 0;
    const topMs = 1.04 * Math.max(highestMs, 1.2 * stats.target_ms);
    const y = paintMsScale(surface, topMs);
    const floor = y(0);
    axis.paintTicks(floor + 10);
    surface.within([axis.left, 0, axis.width, floor], () => {
      for (const stretch of frames.stretches) {
        if (overlap(stretch, axis.view) > 0) this.paintBand('slow-wash', stretch, floor);
      }
      if (this.focus.frame >= 0) this.paintBand('selection-wash', this.focus.selection, floor);
      if (end - first < axis.width / 3) this.paintBars(first, end, y);
      else this.paintColumns(y);
      this.paintStutters(first, end, y);
      const pixelPeaks = Array.from(
        { length: frames.ms.values[peak] > topMs ? axis.width : 0 },
        (_, i) => ({
          x: axis.left + i,
          ms: frames.ms.over(
            ...frames.between(axis.time(axis.left + i), axis.time(axis.left + i + 1)),
          ).largest,
        }),
      );
      paintOffScale(surface, pixelPeaks, topMs);
      this.paintTarget(y(stats.target_ms));
      if (this.focus.frame >= 0)
        surface.box('accent', this.middleX(this.focus.frame) - 5, 0, 10, 3);
    });
  }

  /** @param {number} index */
  middleX(index) {
    const { start, end } = this.capture.frames.interval(index);
    return this.axis.x((start + end) / 2);
  }

  /** @param {string} name @param {Interval} interval @param {number} height */
  paintBand(name, { start, end }, height) {
    const [left, right] = [this.axis.x(start), this.axis.x(end)];
    const width = Math.max(10, right - left);
    this.surface.box(name, (left + right - width) / 2, 0, width, height);
  }

  /** @param {number} first @param {number} end @param {(ms: number) => number} y */
  paintBars(first, end, y) {
    const { axis, capture } = this;
    for (let index = first; index < end; index++) {
      const frame = capture.frames.interval(index);
      const left = Math.round(axis.x(frame.start));
      const top = y(frame.end - frame.start);
      this.surface.box(
        frameColour(capture, index),
        left,
        top,
        Math.max(1, Math.round(axis.x(frame.end)) - left - 1),
        y(0) - top,
      );
    }
  }

  /** A column of pixels shows its longest frame, so that no stutter is averaged away. @param {(ms: number) => number} y */
  paintColumns(y) {
    const { axis, capture, surface } = this;
    const { frames, stats } = capture;
    /** @type {Record<string, number[]>[]} By colour, each column's x and top: faint, then solid. */
    const [faint, solid] = [0, 1].map(() => ({ frame: [], slow: [], stutter: [] }));
    for (let x = axis.left; x < axis.left + axis.width; x++) {
      const [first, end] = frames.between(axis.time(x), axis.time(x + 1));
      const { mean, largest, peak } = frames.ms.over(first, end);
      if (peak < 0) continue;
      const crowded = end - first > 8;
      (crowded ? faint : solid)[frameColour(capture, peak)].push(x, y(largest));
      if (crowded) solid[mean > stats.target_ms ? 'slow' : 'frame'].push(x, y(mean));
    }
    for (const layer of [faint, solid]) {
      surface.context.globalAlpha = layer === faint ? 0.6 : 1;
      for (const [name, tops] of Object.entries(layer)) surface.columns(name, tops, 1, y(0));
    }
  }

  /** The worst of each few pixels gets a triangle. @param {number} first @param {number} end @param {(ms: number) => number} y */
  paintStutters(first, end, y) {
    const { values } = this.capture.frames.ms;
    const { context } = this.surface;
    /** @type {Map<number, number>} */
    const worst = new Map();
    for (const index of this.stuttersIn(first, end)) {
      const cell = Math.floor(this.middleX(index) / (2 * snapPixels));
      if (values[index] >= values[worst.get(cell) ?? index]) worst.set(cell, index);
    }
    context.fillStyle = colour('stutter');
    context.beginPath();
    for (const index of worst.values()) {
      const [x, tip] = [this.middleX(index), y(values[index]) - 3];
      context.moveTo(x, tip);
      context.lineTo(x - 4.5, tip - 7);
      context.lineTo(x + 4.5, tip - 7);
    }
    context.fill();
  }

  /** @param {number} y */
  paintTarget(y) {
    const { surface, axis } = this;
    const ms = this.capture.stats.target_ms;
    const label = `Target ${formatMs(ms)} ms (${Number((1000 / ms).toFixed(1))} fps)`;
    const width = surface.context.measureText(label).width + 10;
    surface.dashes('text', axis.left, y, surface.width, y);
    surface.box('panel-wash', surface.width - width, y - 16, width, 15);
    surface.text('text', label, surface.width - 5, y - 8, 'right');
  }
}
