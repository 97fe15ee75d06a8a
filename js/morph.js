/** New HTML takes effect in the elements that are there, so that focus, scrolling and a click in progress survive. */

/**
 * A button or a tick box with another value is another control.
 * @param {Node} old
 * @param {Node} next
 */
function isSame(old, next) {
  if (old.nodeName !== next.nodeName) return false;
  if (!(old instanceof Element && next instanceof Element)) return true;
  return !old.matches("button, [type=checkbox]") || old.getAttribute("value") === next.getAttribute("value");
}

/**
 * @param {Element} old
 * @param {Element} next
 */
function update(old, next) {
  const isRetyped = old.getAttribute("value") !== next.getAttribute("value");
  // Whether details are open is the reader's choice.
  for (const name of old.getAttributeNames()) if (name !== "open" && !next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old instanceof HTMLInputElement) {
    old.checked = old.defaultChecked;
    // Python's echo of a search is behind what has been typed since.
    if (isRetyped && !old.matches("[type=search]:focus")) old.value = old.defaultValue;
  }
  if (old instanceof HTMLOptionElement) old.selected = old.defaultSelected;
  morph(old, next);
}

/**
 * @param {Element} parent
 * @param {Element} wanted
 */
export function morph(parent, wanted) {
  const olds = [...parent.childNodes];
  const nexts = [...wanted.childNodes];
  nexts.forEach((next, place) => {
    const old = olds[place];
    if (!old) parent.append(next);
    else if (!isSame(old, next)) old.replaceWith(next);
    else if (old instanceof Element && next instanceof Element) update(old, next);
    else old.nodeValue = next.nodeValue;
  });
  for (const old of olds.slice(nexts.length)) old.remove();
}
