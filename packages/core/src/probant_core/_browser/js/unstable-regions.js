// Finds the regions of a screenshot that differ from run to run even when the page is frozen.
import { isText } from "./dom.js";

const SMALL = 0.05; // Of the viewport. A larger part that a script redraws is content, and is compared.

/** The element's box, as left, top, right and bottom. @param {Element} element */
export function regionOf(element, margin = 0) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return [left - margin, top - margin, right + margin, bottom + margin];
}

/** The region with a margin, since a box that turns reaches beyond where it is now. @param {Element} element */
export function rotatingRegionOf(element) {
  const { width, height } = element.getBoundingClientRect();
  return regionOf(element, Math.min(width, height) / 4);
}

export function isInView(/** @type {Element} */ element) {
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  const overlaps = width > 0 && height > 0 && right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
  return overlaps && element.checkVisibility({ visibilityProperty: true });
}

export function isSmall(/** @type {Element} */ element) {
  const { width, height } = element.getBoundingClientRect();
  return width * height < SMALL * innerWidth * innerHeight;
}

export function movesByItself(/** @type {Element} */ element) {
  if (element.matches("video")) return !element.paused || element.currentTime > 0;
  return element.matches("progress:indeterminate, marquee, svg:has(animate, animateTransform, animateMotion)");
}

/** The lines that show a value which is new in every run. What follows it on the line moves with its width. */
export function volatileLines(/** @type {PageElement} */ element, /** @type {string[]} */ values) {
  const hasValue = (/** @type {string} */ text) => values.some((value) => text.toLowerCase().includes(value));
  if (element.matches("input, textarea"))
    return hasValue(element.value) && isInView(element) ? [regionOf(element)] : [];
  const children = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
  return children.flatMap((node) => {
    if (!isText(node) || !hasValue(node.data)) return [];
    if (element.localName === "option") return [regionOf(element.closest("select") ?? element)];
    let block = /** @type {Element} */ (element);
    while (block.parentElement && /^(inline|contents)$/.test(getComputedStyle(block).display))
      block = block.parentElement;
    const { left, right } = block.getBoundingClientRect();
    const range = new Range();
    range.selectNodeContents(node);
    return [...range.getClientRects()].map((r) => [Math.min(left, r.left), r.top, Math.max(right, r.right), r.bottom]);
  });
}

/** The address and region of each image that the element shows. Python finds out which are animated. */
export function imagesOf(/** @type {Element} */ element) {
  const styles = [null, "::before", "::after"].map((part) => getComputedStyle(element, part));
  const named = styles.flatMap((style) => [...(style.backgroundImage + style.content).matchAll(/url\("(.+?)"\)/g)]);
  const urls = [element.matches("img") ? element.currentSrc : "", ...named.map((match) => match[1])];
  return urls.filter(Boolean).map((url) => [url, regionOf(element)]);
}

export function pixelsOf(/** @type {Element} */ canvas) {
  try {
    return /** @type {HTMLCanvasElement} */ (canvas).toDataURL();
  } catch {
    return ""; // It holds an image from another origin.
  }
}
