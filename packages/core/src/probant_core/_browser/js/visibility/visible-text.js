// Reads the text that a person can see in an element.
import { childrenOf, isElement, isText, parentOf, queryAll } from "../dom.js";
import { collapseSpaces, SEAM, transformText } from "../text.js";
import { showsIn } from "./geometry.js";
import { paintsText, TOP_LAYER, visibleTextRects } from "./visibility.js";

export const NO_TEXT = new Set("script style template noscript head iframe canvas video audio".split(" "));
const MAX_LENGTH = 2e6;

/** What a control shows without having it as text, or null if it is no control. @param {PageElement} element */
function captionOf(element) {
  if (element.localName === "select") {
    const shown = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
    return [...shown].map((option) => option.label).join(" ");
  }
  if (element.localName !== "input" && element.localName !== "textarea") return null;
  if (/^(submit|button|reset)$/.test(element.type)) return element.value;
  // What the user can type into is left out, so that filling a field never satisfies a check for the same words.
  const fixed = element.readOnly || element.disabled;
  return fixed && !/^(password|checkbox|radio|range|color|file)$/.test(element.type) ? element.value : "";
}

/** @type {(element: Element, pseudo: string, clip: Rect) => string} The visible `content` of a pseudo-element. */
function generatedText(element, pseudo, clip) {
  const style = getComputedStyle(element, pseudo);
  const text = /^"([^"\\\ue000-\uf8ff]*)"/.exec(style.content)?.[1];
  if (!text || style.display === "none" || style.opacity === "0" || !paintsText(style)) return "";
  return showsIn(element.getBoundingClientRect(), clip) ? text : "";
}

/** The visible text, one block a line: as `written`, and as `rendered` by `text-transform` if that differs. */
export function textOf(
  /** @type {PageElement} */ root,
  /** @type {import("./visibility.js").Visibility} */ visibility,
) {
  let written = "";
  let rendered = "";
  /** @type {"" | "inline" | "block"} The strongest edge of an element since the last text. */
  let boundary = "";
  /** @type {DOMRect | undefined} */
  let lastRect;
  /** @type {Set<string>} Decoration would break up the words around it, so it is read after the rest. */
  const generated = new Set();

  /** @type {(text: string, style: CSSStyleDeclaration, rects?: DOMRect[]) => void} */
  function add(text, style, rects = []) {
    const first = rects[0];
    const touches = lastRect && first && Math.abs(first.left - lastRect.right) < 2 && first.top < lastRect.bottom;
    let gap = "";
    if (boundary === "block") gap = touches ? SEAM : "\n";
    else if (boundary === "inline" && !touches) gap = SEAM;
    const words = collapseSpaces(text);
    written += gap + words;
    rendered += gap + transformText(words, style.textTransform);
    boundary = "";
    lastRect = rects.at(-1);
  }

  function visit(/** @type {PageElement} */ element) {
    const box = NO_TEXT.has(element.localName) || written.length > MAX_LENGTH ? null : visibility.boxOf(element);
    if (!box) return;
    const inline = /^(inline|contents|ruby)/.test(box.style.display) && element.localName !== "br";
    const crossEdge = () => (boundary = inline && boundary !== "block" ? "inline" : "block");
    crossEdge();
    const caption = captionOf(element);
    if (caption === null) {
      generated.add(generatedText(element, "::before", box.flow));
      for (const child of childrenOf(element)) {
        if (isElement(child)) visit(child);
        else if (isText(child) && !child.data.trim()) add(" ", box.style);
        else if (isText(child)) {
          const rects = visibleTextRects(child, element, box);
          if (rects.length) add(child.data, box.style, rects);
        }
      }
      generated.add(generatedText(element, "::after", box.flow));
    } else if (caption && visibility.isVisible(element)) add(` ${caption} `, box.style);
    crossEdge();
  }

  visit(root);
  // A dialog or popover is drawn above all else, even if what holds it is transparent.
  for (const raised of queryAll(TOP_LAYER, root)) if (!visibility.boxOf(parentOf(raised) ?? raised)) visit(raised);
  const extras = [...generated].filter((text) => /[\p{L}\p{N}]/u.test(text));
  return { written: [written, ...extras].join("\n"), rendered: rendered === written ? "" : rendered };
}
