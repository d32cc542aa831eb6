// Finds what a simple locator matches, where that is beyond doubt. Each function returns null otherwise, and
// Playwright's engine then decides. Loading that engine into a page costs more than most steps do.
import { isElement, isText, queryAll } from "../dom.js";
import { mayContain, normalizeName } from "../text.js";

const BUTTON_INPUTS = "input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])";
/** @type {Record<string, { native: string, others: string }>} What surely has the role, and what else might. */
const ROLES = {
  button: { native: "button, input:is([type=button], [type=submit])", others: `summary, ${BUTTON_INPUTS}` },
  link: { native: "a[href]", others: "a, area" },
  heading: { native: "h1, h2, h3, h4, h5, h6", others: "h1" },
};
const NAMING_ATTRIBUTES = ["aria-label", "aria-valuetext", "aria-valuenow", "title", "alt", "value", "placeholder"];
const NAMED_INDIRECTLY = "[aria-labelledby], [aria-owns], select, textarea, input";
const PLAIN_WRAPPER = ":is(span, div, p, b, i, em, strong, small):not([role], [aria-label], [aria-hidden])";

const attribute = (/** @type {Element} */ element, /** @type {string} */ name) => element.getAttribute(name) ?? "";
const isDisplayed = (/** @type {Element} */ element) => element.checkVisibility({ visibilityProperty: true });

/** All the text that could go into the element's accessible name. @param {Element} element */
function nameSources(element) {
  const parts = [element, ...queryAll("*", element)].flatMap((each) => [
    ...NAMING_ATTRIBUTES.map((name) => attribute(each, name)),
    ...["::before", "::after"].map((pseudo) => getComputedStyle(each, pseudo).content.replace(/^none$/, "")),
  ]);
  return [element.textContent, ...parts].join(" ");
}

/** @type {(element: Element, wanted: string) => boolean} Whether a text node that no attribute overrides has it. */
const hasOwnText = (element, wanted) =>
  [...element.childNodes].some((child) => {
    if (isText(child)) return normalizeName(child.data).includes(wanted);
    return isElement(child) && child.matches(PLAIN_WRAPPER) && isDisplayed(child) && hasOwnText(child, wanted);
  });

const hasComplexName = (/** @type {PageElement} */ element) =>
  element.matches("[aria-labelledby], [aria-owns], input:not([value]:not([value='']))") ||
  element.querySelector(NAMED_INDIRECTLY) ||
  element.labels?.length;

function byRole(/** @type {string} */ role, /** @type {string} */ wanted) {
  if (!Object.hasOwn(ROLES, role)) return null;
  const { native, others } = ROLES[role];
  const candidates = queryAll(`${native}, ${others}, [role~=${role} i]`);
  const possible = candidates.filter((each) => hasComplexName(each) || mayContain(nameSources(each), wanted));
  if (possible.length !== 1) return null;
  const [element] = possible;
  const hasRole = element.hasAttribute("role") ? attribute(element, "role") === role : element.matches(native);
  const isExposed = isDisplayed(element) && !element.closest("[aria-hidden], [inert]");
  if (!hasRole || !isExposed || hasComplexName(element)) return null;
  const value = element.localName === "input" ? element.value : "";
  const given = normalizeName(attribute(element, "aria-label")) || normalizeName(value);
  return (given ? given.includes(wanted) : hasOwnText(element, wanted)) ? possible : null;
}

function byLabel(/** @type {string} */ wanted) {
  for (const element of queryAll("[aria-labelledby]")) {
    const ids = attribute(element, "aria-labelledby").split(/\s+/);
    if (mayContain(ids.map((id) => document.getElementById(id)?.textContent ?? "").join(" "), wanted)) return null;
  }
  const labels = queryAll("label").filter((each) => mayContain(nameSources(each), wanted));
  const named = queryAll("[aria-label]").filter((each) => mayContain(attribute(each, "aria-label"), wanted));
  if (labels.length + named.length !== 1) return null;
  if (named.length) {
    const name = normalizeName(attribute(named[0], "aria-label"));
    return !named[0].hasAttribute("aria-labelledby") && name.includes(wanted) ? named : null;
  }
  const { control } = labels[0];
  if (!control?.matches(":is(input, select, textarea):not([aria-label], [aria-labelledby])")) return null;
  return hasOwnText(labels[0], wanted) ? [control] : null;
}

function byPlaceholder(/** @type {string} */ wanted) {
  const possible = queryAll("[placeholder]").filter((each) => mayContain(attribute(each, "placeholder"), wanted));
  return possible.length === 1 && attribute(possible[0], "placeholder").toLowerCase().includes(wanted)
    ? possible
    : null;
}

function byCss(/** @type {string} */ selector) {
  // Pseudo-classes and other engines' prefixes may mean something else to Playwright.
  if (!/^[\w\s.#>+~,[\]="'*^$-]+$/.test(selector) || /^\s*[>+~"']|>>|^[\w-]+=|\.\./.test(selector)) return null;
  try {
    return queryAll(selector);
  } catch {
    return null;
  }
}

/** @param {{ way: "role" | "label" | "placeholder" | "testid" | "css", value: string, name: string }} locator */
export function fastLocate({ way, value, name }) {
  for (const element of document.querySelectorAll("*")) if (element.shadowRoot) return null;
  if (way === "role") return byRole(value, normalizeName(name));
  if (way === "label") return byLabel(normalizeName(value));
  if (way === "placeholder") return byPlaceholder(value.toLowerCase());
  if (way === "css") return byCss(value);
  return queryAll("[data-testid]").filter((element) => attribute(element, "data-testid") === value);
}
