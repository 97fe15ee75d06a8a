/**
 * The button that returns to the automatic bandwidths.
 *
 * While the kernel is busy, a slider holds its latest value back, and would send it after a plain
 * click. So the button first waits for the kernel to answer, by when those values have gone.
 */

import { button } from "../buttons.js";
import { channelOf } from "../channel.js";

/**
 * `sliders` has their model ids, by the name of the trait.
 * @typedef {import("../channel.js").Script & {get: (name: "sliders") => Record<string, string>}} Model
 */

/** @param {{model: Model, el: HTMLElement}} context */
async function render({ model, el }) {
  /** @type {import("../channel.js").Channel} */
  const channel = await channelOf(model);
  const names = Object.keys(model.get("sliders"));
  const sliders = await Promise.all(Object.values(model.get("sliders")).map((id) => model.widget_manager.get_model(id)));
  const widths = () => sliders.map((slider) => slider.get("value"));

  /** @type {{widths: number[], followed: boolean}[]} */
  const clicks = [];
  const auto = button("Auto", () => {
    clicks.push({ widths: widths(), followed: false });
    channel.send({});
  });
  auto.title = "Return to the marked, cross-validated bandwidths";
  el.append(auto);
  const listening = new AbortController();
  for (const kind of ["pointerdown", "keydown"]) {
    const note = () => clicks.forEach((click) => (click.followed = true));
    document.addEventListener(kind, note, { capture: true, signal: listening.signal });
  }
  const answered = () => {
    const [click, now] = [clicks.shift(), widths()];
    if (!click) return;
    // A slider that the user has moved since the click keeps its place.
    const reset = names.filter((_, at) => !click.followed || Math.abs(now[at] / click.widths[at] - 1) < 1e-9);
    channel.send({ reset });
  };
  channel.on("msg:custom", answered);
  return () => {
    channel.off("msg:custom", answered);
    listening.abort();
  };
}

export default { render };
