/* Adds filtering and the filmstrip to a page that can be read without them.
   Lines are joined when this is inlined, so end statements with semicolons and use block comments only. */

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
const nav = all("nav")[0];
const search = /** @type {HTMLInputElement} */ (nav.querySelector("input"));
const sections = all("section").map((section) => ({ section, checks: all(".check", section) }));
const texts = new Map();

const parentOf = (/** @type {Element} */ element) => /** @type {HTMLElement} */ (element.parentElement);
const figureOf = (/** @type {Element} */ element) => /** @type {HTMLElement} */ (element.closest("figure"));

/** @type {(event: Event, selector: string) => HTMLElement | null} */
const closestTo = ({ target }, selector) => (target instanceof Element ? target.closest(selector) : null);

/** @param {HTMLElement} button */
function press(button) {
  for (const other of parentOf(button).children) other.setAttribute("aria-pressed", String(other === button));
}

/** @param {HTMLElement} check */
function textOf(check) {
  if (!texts.has(check)) texts.set(check, check.textContent.toLowerCase());
  return texts.get(check);
}

function filter() {
  const status = all("[aria-pressed=true]", nav)[0].getAttribute("value");
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  let found = 0;
  for (const { section, checks } of sections) {
    const before = found;
    if (!status || section.dataset.status === status) {
      for (const check of checks) {
        check.hidden = !words.every((word) => textOf(check).includes(word));
        if (!check.hidden) found += 1;
      }
    }
    section.hidden = found === before;
  }
  const message = found === 1 ? "1 check matches." : `${found || "No"} checks match.`;
  all("#found")[0].textContent = words.length ? message : "";
}

/** Makes the button its filmstrip's one stop for the Tab key. The arrow keys move within the strip. */
function mark(/** @type {HTMLElement} */ button) {
  for (const other of all("button", parentOf(button))) other.tabIndex = other === button ? 0 : -1;
  all("figcaption", figureOf(button))[0].textContent = button.title;
}

/** @param {HTMLElement} button */
function show(button) {
  const [stage] = all(".stage", figureOf(button));
  const video = figureOf(button).querySelector("video");
  const frame = button.querySelector("img")?.getAttribute("src");
  press(button);
  mark(button);
  if (frame) {
    stage.setAttribute("href", frame);
    stage.children[0].setAttribute("src", frame);
    video?.pause();
  }
  if (stage) stage.hidden = !frame;
  if (video) video.hidden = Boolean(frame);
}

/** @param {HTMLElement} check */
function reveal(check) {
  const [button] = all(".strip [aria-pressed=true]", check);
  if (!button) return;
  mark(button);
  const strip = parentOf(button);
  strip.scrollLeft = button.offsetLeft + button.offsetWidth - strip.clientWidth;
}

function openLinked() {
  const check = document.getElementById(location.hash.slice(1));
  if (check?.matches(".check")) check.toggleAttribute("open", true);
}

nav.hidden = false;
search.addEventListener("input", filter);
nav.addEventListener("click", (event) => {
  const button = closestTo(event, "button");
  if (!button) return;
  press(button);
  filter();
});

document.addEventListener("click", (event) => {
  const button = closestTo(event, ".strip button");
  if (!button) return;
  show(button);
  const video = figureOf(button).querySelector("video");
  /* Playing is refused when a frame is picked before it starts, which needs no answer. */
  if (button.matches(".play")) video?.play().catch(() => {});
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const button = closestTo(event, ".strip button");
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  } else if (button) {
    const next = {
      ArrowLeft: button.previousElementSibling,
      ArrowRight: button.nextElementSibling,
      Home: parentOf(button).firstElementChild,
      End: parentOf(button).lastElementChild,
    }[event.key];
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    show(next);
    next.focus();
  }
});

/** @param {Event} event */
function onToggle({ target }) {
  if (target instanceof HTMLElement && target.matches(".check[open]")) reveal(target);
}

/** @param {Event} event */
function onLoad({ target }) {
  if (!(target instanceof HTMLImageElement && target.matches(".stage img"))) return;
  figureOf(target).classList.toggle("tall", target.naturalHeight > target.naturalWidth);
}

/* Neither event bubbles, so they are caught on the way down. */
document.addEventListener("toggle", onToggle, true);
document.addEventListener("load", onLoad, true);
all(".check[open]").forEach(reveal);
addEventListener("hashchange", openLinked);
openLinked();

const [theme] = all("#theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
});
