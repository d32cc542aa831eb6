// Tells Python what is visible, and why some text is not.
import { isElement, shadowOf } from "../dom.js";
import { collapseSpaces } from "../text.js";
import { Visibility } from "./visibility.js";
import { NO_TEXT, textOf } from "./visible-text.js";

const isVisible = (/** @type {Element} */ element) => new Visibility().isVisible(element);

/** The text of these elements or else of the document, as written and as rendered. @param {Element[]} roots */
function visibleText(roots = [document.documentElement]) {
  const visibility = new Visibility();
  const texts = roots.filter(Boolean).map((root) => textOf(/** @type {PageElement} */ (root), visibility));
  return [texts.map((text) => text.written).join("\n"), texts.map((text) => text.rendered).join("\n")];
}

/** @type {(words: string, element?: Element) => Element | null} The innermost element with the words, visible or not. */
function elementWith(words, element = document.documentElement) {
  if (!element || !isElement(element) || NO_TEXT.has(element.localName)) return null;
  for (const child of [...element.children, ...(shadowOf(element)?.children ?? [])]) {
    const found = elementWith(words, child);
    if (found) return found;
  }
  if (element.value?.includes?.(words) && element.matches("input, textarea")) return element;
  if (element.matches("html, body") || element.querySelector("script")) return null;
  return collapseSpaces(element.textContent).includes(words) ? element : null;
}

/** Why words that are in the document do not count as visible. @param {string} words */
function whyNotVisible(words) {
  const element = elementWith(words);
  if (!element) return null;
  if (element.matches("input, textarea")) return "field";
  return isVisible(element) ? null : "hidden";
}

/** Scrolls to words that are transparent and below the fold, as some pages fade content in only then. */
function scrollToText(/** @type {string} */ words) {
  const element = elementWith(words);
  if (!element?.checkVisibility() || element.getBoundingClientRect().top < innerHeight) return;
  if (!element.checkVisibility({ opacityProperty: true })) element.scrollIntoView({ block: "center" });
}

export const visibilityApi = { isVisible, visibleText, whyNotVisible, scrollToText };
