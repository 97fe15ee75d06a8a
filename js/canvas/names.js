/** Where to write each line's name: near it, and clear of the other lines and names. */

/**
 * @typedef {object} Stroke
 * @property {number[][]} points The x and y of each, in pixels from the plot's top left. NaN is a gap.
 * @property {number} weight How much it would matter to cover it: about 1 for an ordinary line.
 * @property {number[]} [size] The width and height of its name, if it has one.
 * @property {boolean} [beside] Its name must adjoin it, and take no leader.
 * @property {Box} [was] Where that name was before. It stays near there, so that it does not leap about.
 */

/**
 * @typedef {object} Box
 * @property {number} left
 * @property {number} top
 * @property {number} width
 * @property {number} height
 * @property {number[]} [leader] For a name that stands off: x and y on its stroke, then at the name.
 */

const CELL = 4;
const GAP = 4;
const ANCHORS = 32;
const DISTANCES = [GAP, 18, 36];
/** Around an anchor: how far the name's middle lies from it, in halves of its width and height. */
const SIDES = [[0, -1], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1], [1, 0], [-1, 0]];
const SPOTS = DISTANCES.flatMap((far) => SIDES.map((side) => [...side, far]));

/**
 * The points in view, with more between them, so that no cell along the stroke is missed.
 * @param {number[][]} points
 * @param {number} width
 * @param {number} height
 */
function traced(points, width, height) {
  return points.flatMap(([x, y], at) => {
    const [toX, toY] = points[at + 1] ?? [x, y];
    const steps = Math.min(Math.ceil(Math.hypot(toX - x, toY - y) / CELL), 500);
    const between = (/** @type {number} */ share) => [x + share * (toX - x), y + share * (toY - y)];
    const along = steps > 1 ? Array.from({ length: steps }, (_, step) => between(step / steps)) : [[x, y]];
    return along.filter(([across, down]) => across >= 0 && across <= width && down >= 0 && down <= height);
  });
}

/** @type {(one: Box, other: Box) => boolean} */
const overlap = (one, other) =>
  one.left < other.left + other.width + GAP &&
  other.left < one.left + one.width + GAP &&
  one.top < other.top + other.height &&
  other.top < one.top + one.height;

/**
 * The box, and one around its leader.
 * @param {Box} box
 * @returns {Box[]}
 */
function extent(box) {
  if (!box.leader) return [box];
  const [x, y, toX, toY] = box.leader;
  return [box, { left: Math.min(x, toX), top: Math.min(y, toY), width: Math.abs(toX - x), height: Math.abs(toY - y) }];
}

/**
 * Earlier strokes choose first. A name with no room by its stroke goes wherever there is some, as in a
 * legend, and gets no box only if the plot is full.
 * @param {Stroke[]} strokes
 * @param {number} width
 * @param {number} height
 * @param {Box[]} [reserved] Kept clear for other text.
 * @returns {(Box | undefined)[]}
 */
export function placeNames(strokes, width, height, reserved = []) {
  const columns = Math.ceil(width / CELL) + 1;
  const cellOf = (/** @type {number[]} */ [x, y]) => Math.floor(y / CELL) * columns + Math.floor(x / CELL);
  const paths = strokes.map(({ points }) => traced(points, width, height));
  const cells = paths.map((path) => new Set(path.map(cellOf)));
  const ink = new Float32Array(columns * (Math.ceil(height / CELL) + 1));
  const spread = (/** @type {number} */ at, /** @type {number} */ sign) =>
    cells[at].forEach((cell) => (ink[cell] += sign * strokes[at].weight));
  strokes.forEach((_, at) => spread(at, 1));

  /** @type {(box: Box, margin: number, of: (cell: number) => number) => number} */
  function total(box, margin, of) {
    let sum = 0;
    const [left, right] = [Math.max(box.left - margin, 0), Math.min(box.left + box.width + margin, width)];
    for (let y = Math.max(box.top - margin, 0); y <= Math.min(box.top + box.height + margin, height); y += CELL) {
      for (let cell = cellOf([left, y]), last = cellOf([right, y]); cell <= last; cell++) sum += of(cell);
    }
    return sum;
  }

  const taken = [...reserved];
  /** @type {(wide: number, high: number) => Box | undefined} */
  function emptiest(wide, high) {
    const free = [];
    for (let top = 0; top + high <= height; top += CELL) {
      for (const left of [width - wide, (width - wide) / 2, 0]) {
        const box = { left, top, width: wide, height: high };
        if (!taken.some((other) => overlap(box, other))) free.push({ box, cost: total(box, GAP, (cell) => ink[cell]) });
      }
    }
    return free.sort((one, other) => one.cost - other.cost)[0]?.box;
  }

  return strokes.map(({ size, was, beside }, at) => {
    if (!size) return undefined;
    const [path, [wide, high]] = [paths[at], size];
    spread(at, -1);
    /** @type {Box | undefined} */
    let best;
    let least = Infinity;
    for (let step = 0; step < path.length; step += Math.ceil(path.length / ANCHORS)) {
      const [x, y] = path[step];
      const crowd = total({ left: x, top: y, width: 0, height: 0 }, GAP, (cell) => ink[cell]);
      for (const [across, down, far] of beside ? SPOTS.slice(0, SIDES.length) : SPOTS) {
        const [toX, toY] = [x + across * (down ? far / 2 : far), y + down * far];
        const [left, top] = [toX + ((across - 1) * wide) / 2, toY + ((down - 1) * high) / 2];
        const box = { left, top, width: wide, height: high, leader: far > GAP ? [x, y, toX, toY] : undefined };
        if (left < 0 || top < 0 || left + wide > width || top + high > height) continue;
        const leap = was ? Math.min(Math.hypot(left - was.left, top - was.top) / 4, 8) : 0;
        let cost = leap + Math.abs(across) + 10 * Math.abs((left + wide / 2) / width - 0.6);
        // Without a leader, another line close by could be taken for the one that is named.
        cost += box.leader ? 8 + far / 5 + crowd : 4 * crowd;
        if (cost >= least || extent(box).some((part) => taken.some((other) => overlap(part, other)))) continue;
        cost += 2 * total(box, 0, (cell) => ink[cell] + Number(cells[at].has(cell)));
        if (!box.leader && cost < least) cost += total(box, 2 * GAP, (cell) => ink[cell]);
        if (cost < least) [best, least] = [box, cost];
      }
    }
    spread(at, 1);
    best ??= emptiest(wide, high);
    if (best) taken.push(...extent(best));
    return best;
  });
}
