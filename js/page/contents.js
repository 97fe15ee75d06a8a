/** What Python computed for the page: see hds_widgets/charts/sharing/contents.py. */

/**
 * @typedef {{label: string, limits: number[], log: boolean, ticks: [number, string][]}} Axis
 * @typedef {(number | null)[]} Values With null where there is none.
 *
 * @typedef {{kind: string, label: string, colour: string, opacity: number, [field: string]: any}} Mark
 *   With the fields of its class in drawing/description.py. Without `x`, it runs over the page's times.
 *
 * @typedef {object} Chart
 * @property {Axis} x
 * @property {Axis} y
 * @property {Mark[]} marks The first lies on top.
 * @property {string} note
 * @property {string} message
 * @property {number | null} reference
 * @property {string} referenceLabel
 * @property {[number, string][]} atRisk
 * @property {number[][]} thin
 *
 * @typedef {object} Lead HDS(t). It has only a chart if the estimator could not be fitted.
 * @property {Chart} chart
 * @property {string[]} [sentences] One for each time.
 * @property {string[]} [readouts] One for each time.
 * @property {string} [warning]
 * @property {string} [interval] How it was made.
 * @property {boolean} [lacksInterval]
 *
 * @typedef {object} Sides
 * @property {Chart[]} hazards One for each strip.
 * @property {Mark[]} [strips] Where each lies among the subjects.
 * @property {Chart} information
 * @property {number[]} positions Where each time lies on the information's axis.
 * @property {string[]} readouts The information up to each time.
 * @property {string} total
 * @property {boolean} lacksInterval
 *
 * @typedef {object} Ladder A bandwidth's slider.
 * @property {number[]} values
 * @property {string[]} labels
 * @property {string[]} arguments How Python is given each.
 * @property {number} automatic
 * @property {number} home Where it opens, and where any bootstrap was run.
 * @property {boolean} isIgnored
 *
 * @typedef {object} Estimator
 * @property {string} name
 * @property {string} label
 * @property {string} about
 * @property {Ladder[]} sliders For the marker, then for time.
 * @property {number[][]} cells The places of a lead and of sides. The time bandwidth runs fastest.
 *
 * @typedef {object} Contents
 * @property {number[]} times
 * @property {string[]} moments Each time in words.
 * @property {string[]} strips
 * @property {{estimator: number, time: number, strip: number}} opening
 * @property {Estimator[]} estimators
 * @property {Lead[]} leads
 * @property {Sides[]} sides
 * @property {Chart | null} subjects
 */

/**
 * @param {string} packed
 * @returns {Promise<Contents>}
 */
export function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * The place of the value that is closest to a target.
 * @param {number[]} values
 * @param {number} target
 */
export function nearest(values, target) {
  const gaps = values.map((value) => Math.abs(value - target));
  return gaps.indexOf(Math.min(...gaps));
}
