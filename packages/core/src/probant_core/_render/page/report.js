/* Adds filtering and the filmstrip to a page that can be read without them.
   Lines are joined when this is inlined, so end statements with semicolons and use block comments only. */
"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const nav = document.querySelector("nav");
const search = nav.querySelector("input");
const sections = all("section").map((section) => [section, all(".check", section)]);
const texts = new Map();

function press(button) {
  for (const other of button.parentElement.children) other.setAttribute("aria-pressed", other === button);
}

function textOf(check) {
  if (!texts.has(check)) texts.set(check, check.textContent.toLowerCase());
  return texts.get(check);
}

function filter() {
  const status = nav.querySelector("[aria-pressed=true]").value;
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  let found = 0;
  for (const [section, checks] of sections) {
    const before = found;
    if (!status || section.dataset.status === status) {
      for (const check of checks) {
        check.hidden = !words.every((word) => textOf(check).includes(word));
        if (!check.hidden) found += 1;
      }
    }
    section.hidden = found === before;
  }
  const said = found === 1 ? "1 check matches." : `${found || "No"} checks match.`;
  document.getElementById("found").textContent = words.length ? said : "";
}

/* A filmstrip is one stop for the Tab key, and the arrow keys move within it. */
function mark(button) {
  const strip = button.parentElement;
  for (const other of strip.children) other.tabIndex = other === button ? 0 : -1;
  button.closest("figure").querySelector("figcaption").textContent = button.title;
}

function show(button) {
  const figure = button.closest("figure");
  const [stage, video, frame] = [figure.querySelector(".stage"), figure.querySelector("video"), button.querySelector("img")];
  press(button);
  mark(button);
  if (frame) stage.href = stage.firstElementChild.src = frame.getAttribute("src");
  if (stage) stage.hidden = !frame;
  if (video) video.hidden = Boolean(frame);
  if (frame) video?.pause();
}

function reveal(check) {
  const button = check.querySelector(".strip [aria-pressed=true]");
  if (!button) return;
  mark(button);
  const strip = button.parentElement;
  strip.scrollLeft = button.offsetLeft + button.offsetWidth - strip.clientWidth;
}

function openLinked() {
  const check = document.getElementById(location.hash.slice(1));
  if (check?.matches(".check")) check.open = true;
}

nav.hidden = false;
search.addEventListener("input", filter);
nav.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  press(button);
  filter();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest(".strip button");
  if (!button) return;
  show(button);
  /* Playing is refused when a frame is picked before it starts, which needs no answer. */
  if (button.matches(".play")) button.closest("figure").querySelector("video").play().catch(() => {});
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (key === "/" && target !== search) {
    event.preventDefault();
    search.focus();
  } else if (target.matches(".strip button")) {
    const next = {
      ArrowLeft: target.previousElementSibling,
      ArrowRight: target.nextElementSibling,
      Home: target.parentElement.firstElementChild,
      End: target.parentElement.lastElementChild,
    }[key];
    if (!next) return;
    event.preventDefault();
    show(next);
    next.focus();
  }
});

/* Neither event bubbles, so they are caught on the way down. */
document.addEventListener("toggle", ({ target }) => target.matches(".check[open]") && reveal(target), true);
document.addEventListener("load", ({ target }) => {
  if (target.matches(".stage img")) target.closest("figure").classList.toggle("tall", target.naturalHeight > target.naturalWidth);
}, true);
all(".check[open]").forEach(reveal);
addEventListener("hashchange", openLinked);
openLinked();

const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
});
