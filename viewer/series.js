// A value for each frame, summarised so that a chart of millions draws without reading them all.

const groupBits = 3;
const groupMask = (1 << groupBits) - 1;
/** Side by side, so that reading a group costs one cache miss. */
const groupFields = { sum: 0, count: 1, largest: 2, peak: 3, size: 4 };

class Total {
  sum = 0;
  count = 0;
  largest = -Infinity;
  /** The index of the largest value, or -1 if none is known. */
  peak = -1;

  get mean() {
    return this.sum / this.count;
  }

  /** @param {Float32Array} values @param {number} first @param {number} end */
  addValues(values, first, end) {
    for (let i = first; i < end; i++) {
      if (!Number.isNaN(values[i])) this.add(values[i], 1, values[i], i);
    }
  }

  /** @param {Float64Array} groups @param {number} first @param {number} end */
  addGroups(groups, first, end) {
    const { sum, count, largest, peak, size } = groupFields;
    for (let at = first * size; at < end * size; at += size)
      this.add(groups[at + sum], groups[at + count], groups[at + largest], groups[at + peak] | 0);
  }

  /** @param {number} sum @param {number} count @param {number} largest @param {number} peak */
  add(sum, count, largest, peak) {
    this.sum += sum;
    this.count += count;
    if (largest <= this.largest) return;
    this.largest = largest;
    this.peak = peak;
  }
}

export class Series {
  /** @param {Float32Array} values NaN where unknown. */
  constructor(values) {
    this.values = values;
    /** Each sums up whole groups of the one before; the first, of the values. @type {Float64Array[]} */
    this.levels = [];
    for (let count = values.length >> groupBits; count; count >>= groupBits) {
      const groups = new Float64Array(count * groupFields.size);
      for (let i = 0, at = 0; i < count; i++, at += groupFields.size) {
        const total = new Total();
        this.addTo(total, this.levels.length, i << groupBits, (i + 1) << groupBits);
        groups[at + groupFields.sum] = total.sum;
        groups[at + groupFields.count] = total.count;
        groups[at + groupFields.largest] = total.largest;
        groups[at + groupFields.peak] = total.peak;
      }
      this.levels.push(groups);
    }
    this.anyKnown = this.over(0, values.length).count > 0;
  }

  /** @param {Total} total @param {number} depth 0 for the values. @param {number} first @param {number} end */
  addTo(total, depth, first, end) {
    if (depth) total.addGroups(this.levels[depth - 1], first, end);
    else total.addValues(this.values, first, end);
  }

  /** @param {number} first @param {number} end */
  over(first, end) {
    const total = new Total();
    let from = first;
    let to = Math.min(end, this.values.length);
    for (let depth = 0; from < to; depth++) {
      // The ragged ends are added here, and the whole groups between them one level up.
      const wholeFrom = Math.min((from + groupMask) & ~groupMask, to);
      const wholeTo = Math.max(to & ~groupMask, wholeFrom);
      this.addTo(total, depth, from, wholeFrom);
      this.addTo(total, depth, wholeTo, to);
      from = wholeFrom >> groupBits;
      to = wholeTo >> groupBits;
    }
    return total;
  }
}
