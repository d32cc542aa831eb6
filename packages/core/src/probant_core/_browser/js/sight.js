// What a person can see (rule 4). It is stricter than having a box: transparent, clipped, collapsed and
// off-screen content is not seen, while content that scrolling reaches is.
(() => {
  const probant = globalThis[Symbol.for("probant")];
  if (probant.Sight) return;

  const SEAM = "\x01";
  const LONGEST_TEXT = 2e6;
  const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
  const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
  const CLEAR = /^none$|^rgba\(.*, 0\)$|\/ 0\)$/;
  const CLEAR_MASK = /^linear-gradient\((rgba\(\d+, \d+, \d+, 0\)(, )?)+\)$/;
  const TOP_LAYER = ":modal, :popover-open";
  const NO_TEXT = new Set(["script", "style", "template", "noscript", "head", "iframe", "canvas", "video", "audio"]);

  const closedRoots = new WeakMap();
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(native, host, args) {
      const root = Reflect.apply(native, host, args);
      closedRoots.set(host, root);
      return root;
    },
  });
  const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);

  function childrenOf(element) {
    const assigned = element.localName === "slot" ? element.assignedNodes?.() : null;
    return assigned?.length ? assigned : (shadowOf(element) ?? element).childNodes;
  }

  function slotOf(node) {
    const root = closedRoots.get(node.parentElement);
    if (root?.mode !== "closed") return node.assignedSlot;
    return [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node));
  }

  const parentOf = (node) => slotOf(node) ?? node.parentElement ?? node.parentNode?.host ?? null;

  const overlap = (a, b) => ({
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  });

  // One pixel is what text for screen readers is left with. A rule that is one pixel high is still seen.
  function shows(rect, clip) {
    const part = overlap(rect, clip);
    const [width, height] = [part.right - part.left, part.bottom - part.top];
    return width > 0 && height > 0 && (width > 1 || height > 1);
  }

  // A box leaves out the stroke, which is all that there is of a level or upright line.
  function drawnRect(element, style) {
    const rect = element.getBoundingClientRect();
    if (!(element instanceof SVGElement) || rect.width > 0 === rect.height > 0) return rect;
    if (!element.matches("line, path, polyline") || style.stroke === "none" || style.strokeOpacity === "0") return rect;
    const half = parseFloat(style.strokeWidth) / 2;
    return { left: rect.left - half, top: rect.top - half, right: rect.right + half, bottom: rect.bottom + half };
  }

  function shapeClip(element, style) {
    if (/^circle\(0(px|%)/.test(style.clipPath) || CLEAR_MASK.test(style.maskImage)) return NOWHERE;
    const corners = /^polygon\(([-\d.px%, ]+)\)$/.exec(style.clipPath)?.[1].split(", ");
    const inset = /^inset\(([-\d.px% ]+)(\)|round)/.exec(style.clipPath)?.[1].trim().split(" ");
    const edges = /absolute|fixed/.test(style.position) && style.clip.match(/-?[\d.]+(?=px)/g);
    if (!corners && !inset && edges?.length !== 4) return EVERYWHERE;
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const px = (length, size) => parseFloat(length) * (length.endsWith("%") ? size / 100 : 1);
    if (corners) {
      const [xs, ys] = [width, height].map((size, axis) => corners.map((corner) => px(corner.split(" ")[axis], size)));
      const [[x0, x1], [y0, y1]] = [xs, ys].map((all) => [Math.min(...all), Math.max(...all)]);
      return { left: left + x0, top: top + y0, right: left + x1, bottom: top + y1 };
    }
    if (!inset) return { top: top + +edges[0], right: left + +edges[1], bottom: top + +edges[2], left: left + +edges[3] };
    const [t, r = t, b = t, l = r] = inset;
    return { top: top + px(t, height), right: right - px(r, width), bottom: bottom - px(b, height), left: left + px(l, width) };
  }

  // The far side of a card that flips.
  function facesAway(element, style) {
    if (style.backfaceVisibility !== "hidden") return false;
    let matrix = new DOMMatrix(style.transform);
    for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
      const { transformStyle, transform } = getComputedStyle(outer);
      if (transformStyle !== "preserve-3d") break;
      matrix = new DOMMatrix(transform).multiply(matrix);
    }
    return matrix.m33 < 0;
  }

  // Where the element's content can be, given where the element itself can be seen.
  function contentClip(element, style, clip) {
    const contained = /paint|strict|content/.test(style.contain);
    const open = !contained && style.overflowX === "visible" && style.overflowY === "visible";
    const isPage = element === document.body || element === document.documentElement;
    if (open || isPage || style.display === "inline" || style.display === "contents") return clip;
    const rect = element.getBoundingClientRect();
    const inner = { ...clip };
    for (const [overflow, from, to, travel] of [
      [style.overflowX, "left", "right", element.scrollWidth - element.clientWidth],
      [style.overflowY, "top", "bottom", element.scrollHeight - element.clientHeight],
    ]) {
      if (overflow === "visible" && !contained) continue;
      inner[from] = Math.max(clip[from], rect[from]);
      inner[to] = Math.min(clip[to], rect[to]);
      if (inner[to] - inner[from] <= 1) return NOWHERE;
      if (overflow === "auto" || overflow === "scroll") [inner[from], inner[to]] = [inner[from] - travel, inner[to] + travel];
    }
    return inner;
  }

  const holdsFixed = (style) =>
    style.transform !== "none" ||
    style.translate !== "none" ||
    style.filter !== "none" ||
    /paint|layout|strict|content/.test(style.contain);

  function transform(text, style) {
    if (style.textTransform === "uppercase") return text.toUpperCase();
    if (style.textTransform === "lowercase") return text.toLowerCase();
    if (style.textTransform !== "capitalize") return text;
    return text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase());
  }

  // Whether text in this style leaves any mark.
  function inked(style, isDrawing = false) {
    if (style.visibility !== "visible") return false;
    if (isDrawing) return !CLEAR.test(style.fill) || !CLEAR.test(style.stroke);
    if (!CLEAR.test(style.webkitTextFillColor) || style.backgroundClip.includes("text")) return true;
    return parseFloat(style.webkitTextStrokeWidth) > 0 && !CLEAR.test(style.webkitTextStrokeColor);
  }

  // What a control shows without having it as text. What the user can type into is left out, so that
  // filling a field never satisfies a check for the same words.
  function captionOf(element) {
    if (element.localName === "select") {
      const shown = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
      return [...shown].map((option) => option.label).join(" ");
    }
    if (element.localName !== "input" && element.localName !== "textarea") return null;
    if (/^(submit|button|reset)$/.test(element.type)) return element.value;
    const fixed = element.readOnly || element.disabled;
    return fixed && !/^(password|checkbox|radio|range|color|file)$/.test(element.type) ? element.value : "";
  }

  // One look at the page. It remembers what it has measured, so make a new one for each look.
  class Sight {
    #boxes = new Map();
    #faded;

    // With `faded`, what is only transparent is seen too: a hover or a scroll often brings it out.
    constructor({ faded = false } = {}) {
      this.#faded = faded;
    }

    // Null if nothing of the element or within it can be seen.
    #box(element) {
      if (!this.#boxes.has(element)) this.#boxes.set(element, this.#measure(element));
      return this.#boxes.get(element);
    }

    #page() {
      const view = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
      const rtl = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
      const scrolled = { x: scrollX + (document.body?.scrollLeft ?? 0), y: scrollY + (document.body?.scrollTop ?? 0) };
      const reach = { ...EVERYWHERE, top: -scrolled.y, left: rtl ? -Infinity : -scrolled.x };
      // Pages hide sideways overflow to park a drawer there. Downwards it is only a lock while a dialog is open.
      const sideways = [document.documentElement, document.body].map((part) => part && getComputedStyle(part).overflowX);
      if (/hidden|clip/.test(sideways.find((overflow) => overflow !== "visible"))) {
        Object.assign(reach, { left: 0, right: document.documentElement.clientWidth });
      }
      return { flow: reach, absolute: reach, fixed: view };
    }

    #measure(element) {
      const parent = parentOf(element);
      let outer = parent ? this.#box(parent) : this.#page();
      const style = getComputedStyle(element);
      if (/fixed|absolute/.test(style.position) && element.matches(TOP_LAYER)) outer = this.#page();
      if (!outer || style.display === "none" || /^(defs|symbol)$/.test(element.localName)) return null;
      if (style.display === "contents") return { ...outer, style, own: outer.flow };
      if (!this.#faded && (style.opacity < 0.02 || style.filter.includes("opacity(0)"))) return null;
      if (!element.checkVisibility() || facesAway(element, style)) return null;
      const shape = shapeClip(element, style);
      const own = overlap(outer[style.position] ?? outer.flow, shape);
      const flow = contentClip(element, style, own);
      const holdsAll = holdsFixed(style);
      const absolute = holdsAll || style.position !== "static" ? flow : overlap(outer.absolute, shape);
      return { style, own, flow, absolute, fixed: holdsAll ? flow : overlap(outer.fixed, shape) };
    }

    // A wrapper with no size of its own is seen if something within it is.
    sees(element) {
      if (element.localName === "option" && element.closest("select")) return this.sees(element.closest("select"));
      const box = this.#box(element);
      if (!box) return false;
      if (box.style.visibility === "visible" && shows(drawnRect(element, box.style), box.own)) return true;
      if (element.localName === "select") return false; // Its options are seen only if it is.
      return [...childrenOf(element)].some((child) =>
        child.nodeType === Node.ELEMENT_NODE ? this.sees(child) : this.#textRects(child, element, box).length > 0,
      );
    }

    #textRects(node, parent, box) {
      if (node.nodeType !== Node.TEXT_NODE || !inked(box.style, parent instanceof SVGTextContentElement)) return [];
      if (box.style.contentVisibility === "hidden" || box.style.webkitTextSecurity !== "none") return [];
      if (parent.localName === "details" && !parent.open) return [];
      const range = document.createRange();
      range.selectNodeContents(node);
      return [...range.getClientRects()].filter((rect) => shows(rect, box.flow));
    }

    // The visible text, one block a line, as written and as rendered.
    text(root) {
      let [written, rendered, border, last] = ["", "", "", null];
      const extras = [];

      const add = (text, style, rects) => {
        const first = rects?.[0];
        const touching = last && first && Math.abs(first.left - last.right) < 2 && first.top < last.bottom;
        const gap = border === "block" ? (touching ? SEAM : "\n") : border && !touching ? SEAM : "";
        const words = text.replace(/\s+/g, " ");
        written += gap + words;
        rendered += gap + transform(words, style);
        [border, last] = ["", rects?.at(-1)];
      };

      const generated = (element, box, pseudo) => {
        const style = getComputedStyle(element, pseudo);
        const text = /^"([^"\\\ue000-\uf8ff]*)"/.exec(style.content)?.[1];
        if (!text || style.display === "none" || style.opacity === "0" || !inked(style)) return;
        if (!shows(element.getBoundingClientRect(), box.flow)) return;
        // Decoration would break up the words around it, so it is read after the rest.
        extras.push(text);
      };

      const visit = (element) => {
        const box = NO_TEXT.has(element.localName) || written.length > LONGEST_TEXT ? null : this.#box(element);
        if (!box) return;
        const inline = /^(inline|contents|ruby)/.test(box.style.display) && element.localName !== "br";
        const edge = () => (border = inline && border !== "block" ? "inline" : "block");
        edge();
        const caption = captionOf(element);
        if (caption === null) {
          generated(element, box, "::before");
          for (const child of childrenOf(element)) {
            if (child.nodeType === Node.ELEMENT_NODE) visit(child);
            else if (child.nodeType === Node.TEXT_NODE && !child.data.trim()) add(" ", box.style);
            else {
              const rects = this.#textRects(child, element, box);
              if (rects.length) add(child.data, box.style, rects);
            }
          }
          generated(element, box, "::after");
        } else if (caption && this.sees(element)) add(` ${caption} `, box.style);
        edge();
      };

      visit(root);
      // A dialog or popover is drawn above all else, even if what holds it is transparent.
      for (const raised of root.querySelectorAll(TOP_LAYER)) if (!this.#box(parentOf(raised) ?? raised)) visit(raised);
      const rest = [...new Set(extras)].filter((text) => /[\p{L}\p{N}]/u.test(text)).map((text) => `\n${text}`);
      return [written + rest.join(""), rendered === written ? "" : rendered];
    }
  }

  Object.assign(probant, { Sight, inked, parentOf, shadowOf });

  probant.text = (roots = [document.documentElement]) => {
    const sight = new Sight();
    const texts = roots.filter(Boolean).map((root) => sight.text(root));
    return [0, 1].map((form) => texts.map((text) => text[form]).join("\n"));
  };

  function holderOf(words) {
    const holds = (element) => element.textContent.replace(/\s+/g, " ").includes(words);
    const search = (element) => {
      if (NO_TEXT.has(element.localName)) return null;
      for (const child of [...element.children, ...(shadowOf(element)?.children ?? [])]) {
        const found = search(child);
        if (found) return found;
      }
      if (element.value?.includes?.(words) && element.matches("input, textarea")) return element;
      return !element.matches("html, body") && !element.querySelector("script") && holds(element) ? element : null;
    };
    return document.documentElement && search(document.documentElement);
  }

  // Why words that are in the document do not count as seen.
  probant.whyUnseen = (words) => {
    const holder = holderOf(words);
    if (!holder) return null;
    if (holder.matches("input, textarea")) return "field";
    return new Sight().sees(holder) ? null : "hidden";
  };

  // Some pages fade content in only once it is scrolled to, as a person looking for it would.
  probant.scrollTo = (words) => {
    const holder = holderOf(words);
    const below = holder?.checkVisibility() && holder.getBoundingClientRect().top >= innerHeight;
    if (below && !holder.checkVisibility({ opacityProperty: true })) holder.scrollIntoView({ block: "center" });
  };
})();
