/** Gives the page `textFaults()`: all text in a widget that is cut off, overlaps other text, or overflows. */
(() => {
  // Text on a canvas is not in the document, so it is noted as it is painted.
  const pen = CanvasRenderingContext2D.prototype;
  const { fillText, clearRect } = pen;
  pen.clearRect = function (...box) {
    this.canvas.texts = [];
    clearRect.apply(this, box);
  };
  pen.fillText = function (text, x, y) {
    const size = this.measureText(text);
    const [left, top] = [x - size.actualBoundingBoxLeft, y - size.actualBoundingBoxAscent];
    this.canvas.texts?.push({ text, left, top, right: x + size.actualBoundingBoxRight, bottom: y + size.actualBoundingBoxDescent });
    fillText.call(this, text, x, y);
  };

  const isShown = (element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });

  function* written(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const [node, range] = [walker.currentNode, new Range()];
      if (!node.data.trim() || !isShown(node.parentElement)) continue;
      range.selectNodeContents(node);
      for (const { left, right, top, bottom, width, height } of range.getClientRects()) {
        // A line's box is deeper than its letters.
        const [across, down] = node.parentElement.matches(".axislabel") && height > width ? [2, 0] : [0, 2];
        const box = { left: left + across, right: right - across, top: top + down, bottom: bottom - down };
        yield { text: node.data.trim(), element: node.parentElement, ...box };
      }
    }
    for (const element of [...root.querySelectorAll("canvas")].filter(isShown)) {
      const { x, y } = element.getBoundingClientRect();
      for (const { text, left, right, top, bottom } of element.texts ?? []) {
        yield { text, element, left: left + x, right: right + x, top: top + y, bottom: bottom + y };
      }
    }
  }

  /** What is wrong with a text's place, or nothing. Null if it is not meant to be seen. */
  function misplaced(one, root) {
    for (let box = one.element; box !== root.parentElement; box = box.parentElement) {
      const [style, edge] = [getComputedStyle(box), box.getBoundingClientRect()];
      if (box !== root && box.tagName !== "CANVAS" && !box.matches(".hds-card") && style.overflow === "visible") continue;
      if (box instanceof SVGElement && box.tagName !== "svg") continue;
      if (edge.width <= 1) return null; // it is there for screen readers
      const across = one.left < edge.left - 1 || one.right > edge.right + 1;
      const down = one.top < edge.top - 1 || one.bottom > edge.bottom + 1;
      if (down && box.matches(".hds-ticks > [role=group], .hds-columns > [role=group]")) return null;
      if (across || (down && !one.element.closest(".hds-help"))) return `cut off by .${box.getAttribute("class")}`;
    }
    return one.element.matches(".axis text") && one.text.includes("…") ? "shortened" : "";
  }

  window.textFaults = (roots = document.querySelectorAll(".hds")) =>
    [...roots].flatMap((root) => {
      const all = [...written(root)].map((one) => ({ ...one, fault: misplaced(one, root) }));
      const texts = all.filter(({ fault }) => fault !== null);
      const faults = texts.filter(({ fault }) => fault).map(({ text, fault }) => `${text}: ${fault}`);
      texts.forEach((one, at) => {
        for (const other of texts.slice(at + 1)) {
          const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
          const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
          if (across > 1 && down > 1) faults.push(`${one.text}: overlaps ${other.text}`);
        }
      });
      const ruler = new OffscreenCanvas(1, 1).getContext("2d");
      for (const menu of [...root.querySelectorAll("select:not([size])")].filter(isShown)) {
        const [style, text] = [getComputedStyle(menu), menu.selectedOptions[0]?.text ?? ""];
        ruler.font = `${style.fontSize} ${style.fontFamily}`;
        const room = menu.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
        if (ruler.measureText(text).width > room + 1) faults.push(`${text}: cut off by its menu`);
      }
      for (const name of root.querySelectorAll(".hds-name[style*='hidden']")) {
        if (isShown(name.parentElement)) faults.push(`${name.textContent}: has no room`);
      }
      return faults;
    });
})();
