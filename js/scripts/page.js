/** The page that `hw.share` writes. It looks up what Python computed for its controls, and draws that. */

import { nearest, unpack } from "../page/contents.js";
import { Plot } from "../page/plot.js";

/** @typedef {import("../page/contents.js").Contents} Contents */

const BANDWIDTHS = ["marker_bandwidth", "time_bandwidth"];
/** @type {Record<string, string>} */
const SYMBOLS = { ring: "○", square: "■", diamond: "◆", triangle: "▲" };

const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (find(`#${id}-input`));
const place = (/** @type {string} */ id) => Number(input(id).value);

/** @type {(selector: string, words?: string) => void} */
function write(selector, words = "") {
  if (find(selector).textContent !== words) find(selector).textContent = words;
}

/** @type {(id: string, count: number, at: number) => void} */
function setSlider(id, count, at) {
  Object.assign(input(id), { max: count - 1, value: at });
}

/** @type {(id: string, words: string) => void} */
function readOut(id, words) {
  write(`#${id} output`, words);
  input(id).setAttribute("aria-valuetext", words);
}

/** @param {Contents} contents */
function start(contents) {
  const { times, estimators, opening, subjects } = contents;
  let estimator = estimators[opening.estimator];
  let isHeld = false;

  const cellAt = (/** @type {number[]} */ [marker, time]) => {
    const [lead, sides] = estimator.cells[marker * estimator.sliders[1].values.length + time];
    return { lead: contents.leads[lead], sides: contents.sides[sides] };
  };
  const cell = () => cellAt(BANDWIDTHS.map(place));

  /** @type {(id: string, positions?: () => number[]) => Plot} */
  const plot = (id, positions = () => times) =>
    new Plot(find(`#${id} .plot`), times, (x) => {
      input("time").value = String(nearest(positions(), x));
      show();
    });
  const hds = plot("hds");
  const [hazard, information] = [plot("hazard"), plot("information", () => cell().sides.positions)];
  const people = subjects && plot("subjects");
  /** @type {WeakMap<object, import("../page/contents.js").Chart>} */
  const withStrip = new WeakMap();

  function showControls() {
    readOut("time", contents.moments[place("time")].replace(/^time /, ""));
    readOut("strip", contents.strips[place("strip")]);
    write("#estimator .hint", estimator.about && `Estimated ${estimator.about}.`);
    BANDWIDTHS.forEach((id, which) => {
      const { labels, automatic, isIgnored } = estimator.sliders[which];
      readOut(id, labels[place(id)] + (place(id) === automatic ? " (auto)" : ""));
      write(`#${id} .ignored`, isIgnored ? "This estimator ignores it. It moves the lower plots only." : "");
      find(`#${id}`).classList.add("has-tick");
      find(`#${id}`).classList.toggle("is-ignored", isIgnored);
      find(`#${id}`).style.setProperty("--tick", String(automatic / (labels.length - 1)));
    });
  }

  function showWords() {
    const [{ lead, sides }, sentence] = [cell(), find("#sentence")];
    write("#sentence", lead.sentences?.[place("time")] ?? lead.chart.message);
    // It never shrinks, so that the plot below does not bob under a finger.
    sentence.style.minHeight = `${sentence.getBoundingClientRect().height}px`;
    write("#warning", lead.warning);
    const notes = [lead.interval && `The shaded interval is ${lead.interval}`, lead.chart.note];
    write("#hds .note", notes.filter(Boolean).join("; ").replace(/^./, (first) => first.toUpperCase()).replace(/.$/, "$&."));
    find("#no-interval").hidden = !lead.lacksInterval;
    find("#no-interval button").hidden = !cellAt(estimator.sliders.map(({ home }) => home)).lead.interval;
    const given = estimator.sliders.map((slider, which) => slider.arguments[place(BANDWIDTHS[which])]);
    write("#no-interval .arguments", [`estimator="${estimator.name}"`, ...given].join(", "));
    const { note } = sides.hazards[place("strip")];
    write("#hazard .note", note && `In this strip: ${note}.`);
    write("#information .total", `In all, ${sides.total}.`);
    write("#information .note", sides.lacksInterval ? "No interval: it needs a bootstrap, and none was computed at these settings." : "");
  }

  function show() {
    showControls();
    showWords();
    const [{ lead, sides }, time, strip] = [cell(), place("time"), place("strip")];
    const x = times[time];
    hds.show(lead.chart, { x, y: lead.chart.marks[0]?.y[time], readout: lead.readouts?.[time] }, isHeld);
    hazard.show(sides.hazards[strip], { x, readout: contents.moments[time] }, isHeld);
    information.show(sides.information, { x: sides.positions[time], readout: sides.readouts[time], veils: true }, isHeld);
    const band = sides.strips?.[strip];
    if (people && band) {
      const chart = withStrip.get(band) ?? { ...subjects, marks: [...subjects.marks, band] };
      withStrip.set(band, chart);
      people.show(chart, { x, readout: contents.moments[time] }, false);
    }
  }

  /** A bandwidth that is automatic, or the sender's, stays so. Any other keeps the nearest value. */
  function changeEstimator() {
    const before = estimator.sliders;
    estimator = estimators[place("estimator")];
    BANDWIDTHS.forEach((id, which) => {
      const [old, { values, automatic, home }, at] = [before[which], estimator.sliders[which], place(id)];
      const closest = nearest(values.map(Math.log), Math.log(old.values[at]));
      setSlider(id, values.length, at === old.home ? home : at === old.automatic ? automatic : closest);
    });
  }

  function goHome() {
    estimator.sliders.forEach(({ values, home }, which) => setSlider(BANDWIDTHS[which], values.length, home));
    show();
  }

  function reset() {
    estimator = estimators[opening.estimator];
    input("estimator").value = String(opening.estimator);
    setSlider("time", times.length, opening.time);
    setSlider("strip", contents.strips.length, opening.strip);
    goHome();
  }

  input("estimator").append(...estimators.map(({ label }, at) => new Option(label, String(at))));
  for (const { label, colour, shape, kind } of subjects?.marks ?? []) {
    if (!label) continue;
    const [entry, symbol] = [document.createElement("span"), document.createElement("b")];
    symbol.textContent = SYMBOLS[kind === "Image" ? "square" : shape] ?? "●";
    symbol.style.color = colour;
    entry.append(symbol, label);
    find("#subjects .key").append(entry, " ");
  }
  find("#strip output").style.minWidth = `${Math.max(...contents.strips.map(({ length }) => length))}ch`;
  const main = find("main");
  main.oninput = ({ target }) => {
    if (target === input("estimator")) changeEstimator();
    show();
  };
  main.onpointerdown = ({ target }) => {
    isHeld = target instanceof HTMLInputElement;
  };
  // A finger that takes hold of a slider may cancel its pointer, and is let go only by "touchend".
  for (const name of ["mouseup", "touchend", "touchcancel", "keydown"]) {
    addEventListener(name, () => {
      isHeld = false;
      show();
    });
  }
  find("#controls").onreset = (event) => {
    event.preventDefault();
    reset();
  };
  find("#no-interval button").onclick = () => {
    goHome();
    input(BANDWIDTHS[1]).focus({ preventScroll: true });
  };
  onresize = () => {
    find("#sentence").style.minHeight = "";
    show();
  };
  find("#still").hidden = true;
  find("#controls").hidden = find(".panels").hidden = false;
  reset();
}

unpack(find("#contents").textContent ?? "").then(start);
