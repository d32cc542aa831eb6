// Tells Python about elements, and helps it to act on them.
import { queryAll } from "../dom.js";
import { checkTarget, clickTarget, fileInputOf, focus, prepareFill } from "./action-targets.js";
import { controlOf } from "./controls.js";
import { describe, lastMatches } from "./describe.js";
import { fastLocate } from "./fast-locator.js";
import { receivesPointer } from "./pointer.js";

export const elementsApi = {
  describe,
  controlOf,
  receivesPointer,
  prepareFill,
  focus,
  checkTarget,
  clickTarget,
  fileInputOf,
  /** Describes what a simple locator matches, or returns null if Playwright has to find that out. */
  fastDescribe(/** @type {Parameters<typeof fastLocate>[0]} */ locator, /** @type {DescribeOptions} */ options) {
    const matches = fastLocate(locator);
    return matches && describe(matches, options);
  },
  /** The index of each element among those last described, or -1. @param {PageElement[]} elements */
  matchIndexes: (elements) => elements.map((element) => lastMatches.indexOf(element)),
  optionsOf: (/** @type {PageElement} */ match) =>
    [...controlOf(match).options].map(({ value, label, disabled }) => [value, label, disabled]),
  attributeValues: (/** @type {string} */ name) => queryAll(`[${name}]`).map((element) => element.getAttribute(name)),
};
