// Finds what a simple locator matches, where that is beyond doubt. Each function returns null otherwise, and
// Playwright's engine then decides. Loading that engine into a page costs more than most steps do.
(() => {
  const probant = globalThis[Symbol.for("probant")];
  if (probant.obvious) return;

  const BUTTON_INPUTS = "input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])";
  const ROLES = {
    button: { native: "button, input:is([type=button], [type=submit])", others: `summary, ${BUTTON_INPUTS}` },
    link: { native: "a[href]", others: "a, area" },
    heading: { native: "h1, h2, h3, h4, h5, h6", others: "h1" },
  };
  const NAMING = ["aria-label", "aria-valuetext", "aria-valuenow", "title", "alt", "value", "placeholder"];
  const NAMED_FROM_AFAR = "[aria-labelledby], [aria-owns], select, textarea, input";
  const PLAIN_WRAPPER = ":is(span, div, p, b, i, em, strong, small):not([role], [aria-label], [aria-hidden])";

  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const fold = (text) => text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim().toLowerCase();
  const only = (elements, isSure) => (elements.length === 1 && isSure(elements[0]) ? elements : null);

  // Whether a name made from this text, in any order, could hold the wanted one.
  function mayHold(text, wanted) {
    const letters = fold(text).replaceAll(" ", "");
    return wanted.split(" ").every((word) => letters.includes(word));
  }

  function everyWordOf(element) {
    const parts = [element, ...all("*", element)].flatMap((each) => [
      ...NAMING.map((name) => each.getAttribute(name) ?? ""),
      ...["::before", "::after"].map((pseudo) => getComputedStyle(each, pseudo).content.replace(/^none$/, "")),
    ]);
    return [element.textContent, ...parts].join(" ");
  }

  // Whether one piece of the element's own text, which no attribute overrides, holds the wanted text.
  const says = (element, wanted) =>
    [...element.childNodes].some((child) =>
      child.nodeType === Node.TEXT_NODE
        ? fold(child.data).includes(wanted)
        : child.matches?.(PLAIN_WRAPPER) && child.checkVisibility({ visibilityProperty: true }) && says(child, wanted),
    );

  function role(name, wanted) {
    if (!Object.hasOwn(ROLES, name)) return null;
    const { native, others } = ROLES[name];
    const unclear = (element) =>
      element.matches("[aria-labelledby], [aria-owns], input:not([value]:not([value='']))") ||
      element.querySelector(NAMED_FROM_AFAR) ||
      element.labels?.length;
    const candidates = all(`${native}, ${others}, [role~=${name} i]`);
    const possible = candidates.filter((element) => unclear(element) || mayHold(everyWordOf(element), wanted));
    return only(possible, (element) => {
      const hasRole = element.hasAttribute("role") ? element.getAttribute("role") === name : element.matches(native);
      const exposed = element.checkVisibility({ visibilityProperty: true }) && !element.closest("[aria-hidden], [inert]");
      if (!hasRole || !exposed || unclear(element)) return false;
      const given = fold(element.getAttribute("aria-label") ?? "") || (element.matches("input") && fold(element.value));
      return given ? given.includes(wanted) : says(element, wanted);
    });
  }

  function label(wanted) {
    const labelledBy = (element) =>
      element.getAttribute("aria-labelledby").split(/\s+/).map((id) => document.getElementById(id)?.textContent ?? "");
    if (all("[aria-labelledby]").some((element) => mayHold(labelledBy(element).join(" "), wanted))) return null;
    const labels = all("label").filter((each) => mayHold(everyWordOf(each), wanted));
    const named = all("[aria-label]").filter((each) => mayHold(each.getAttribute("aria-label"), wanted));
    const found = only([...labels, ...named], (element) =>
      named.length
        ? !element.hasAttribute("aria-labelledby") && fold(element.getAttribute("aria-label")).includes(wanted)
        : element.control?.matches(":is(input, select, textarea):not([aria-label], [aria-labelledby])") &&
          says(element, wanted),
    );
    return found && [named[0] ?? found[0].control];
  }

  function placeholder(wanted) {
    const textOf = (element) => element.getAttribute("placeholder");
    const possible = all("[placeholder]").filter((element) => mayHold(textOf(element), wanted));
    return only(possible, (element) => textOf(element).toLowerCase().includes(wanted));
  }

  // Pseudo-classes and other engines' prefixes may mean something else to Playwright.
  function css(selector) {
    if (!/^[\w\s.#>+~,[\]="'*^$-]+$/.test(selector) || /^\s*[>+~"']|>>|^[\w-]+=|\.\./.test(selector)) return null;
    try {
      return all(selector);
    } catch {
      return null;
    }
  }

  probant.obvious = ({ way, value, name }, question) => {
    for (const element of document.querySelectorAll("*")) if (element.shadowRoot) return null;
    const find = {
      role: () => role(value, fold(name)),
      label: () => label(fold(value)),
      placeholder: () => placeholder(value.toLowerCase()),
      testid: () => all("[data-testid]").filter((element) => element.getAttribute("data-testid") === value),
      css: () => css(value),
    };
    const elements = find[way]();
    return elements && probant.describe(elements, question);
  };
})();
