// A value for each frame, summarised so that a chart of millions draws without reading them all.

const groupSize = 64;

export class Series {
  /** @param {Float32Array} values NaN where unknown. */
  constructor(values) {
    this.values = values;
    const groups = Math.ceil(values.length / groupSize);
    this.peaks = new Uint32Array(groups);
    this.sums = new Float64Array(groups);
    this.counts = new Uint8Array(groups);
    this.known = 0;
    for (let i = 0; i < values.length; i++) {
      if (Number.isNaN(values[i])) continue;
      const group = Math.floor(i / groupSize);
      if (!this.counts[group]++ || values[i] > values[this.peaks[group]]) this.peaks[group] = i;
      this.sums[group] += values[i];
      this.known++;
    }
  }

  /**
   * The mean, and the index of the largest value (-1 if none is known).
   * @param {number} first @param {number} end
   */
  over(first, end) {
    const { values } = this;
    let peak = -1;
    let sum = 0;
    let count = 0;
    for (let i = first; i < end; ) {
      const group = i % groupSize === 0 && i + groupSize <= end ? i / groupSize : -1;
      const known = group < 0 ? Number(!Number.isNaN(values[i])) : this.counts[group];
      const largest = group < 0 ? i : this.peaks[group];
      if (known) {
        sum += group < 0 ? values[i] : this.sums[group];
        count += known;
        if (peak < 0 || values[largest] > values[peak]) peak = largest;
      }
      i += group < 0 ? 1 : groupSize;
    }
    return { mean: sum / count, peak };
  }
}
