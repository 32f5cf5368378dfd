// Figures as people read them. What is unknown shows as a dash.

/** @param {number | null | undefined} value @param {(known: number) => string} format */
function ifKnown(value, format) {
  return typeof value === 'number' && Number.isFinite(value) ? format(value) : '–';
}

/** By their most decimals. Making one takes far longer than using it. */
const countFormats = [0, 1, 2, 3].map(
  (maximumFractionDigits) => new Intl.NumberFormat('en-US', { maximumFractionDigits }),
);

/** @param {number | null} count */
export function formatCount(count) {
  return ifKnown(count, (known) =>
    countFormats[known < 0.1 ? 3 : known < 100 ? 1 : 0].format(known),
  );
}

/** @param {number | null | undefined} ms */
export function formatMs(ms) {
  return ifKnown(ms, (known) =>
    known >= 1000 || !known
      ? formatCount(known)
      : known.toFixed(known >= 1 ? 1 : known >= 0.1 ? 2 : 3),
  );
}

/** @param {number | null} share */
export function formatShare(share) {
  return ifKnown(share, (known) =>
    known && known < 0.005 ? '<1%' : `${Math.round(100 * known)}%`,
  );
}

/** With the unit that suits it. @param {number} ms */
export function formatDuration(ms) {
  if (ms >= 120000) return `${formatCount(ms / 60000)} min`;
  if (ms >= 1000) return `${(ms / 1000).toFixed(ms < 10000 ? 2 : 1)} s`;
  return ms >= 0.1 || !ms ? `${formatMs(ms)} ms` : `${(ms * 1000).toFixed(1)} µs`;
}

/** A moment, as finely as `stepMs` needs. @param {number} ms @param {number} stepMs */
export function formatMoment(ms, stepMs = 0.01) {
  if (stepMs >= 60000) return `${formatCount(ms / 60000)} min`;
  return `${(ms / 1000).toFixed(clamp(Math.ceil(3 - Math.log10(stepMs) - 1e-9), 0, 9))} s`;
}

/** @param {number} count @param {string} one @param {string} many */
export function counted(count, one, many = `${one}s`) {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}
