// Comforts only: every page can be read without this.
const root = document.documentElement;

/** @param {(storage: Storage) => string | null | void} use */
function remembered(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // A browser may refuse storage.
  }
}

const chosen = remembered((storage) => storage.getItem("probant-theme"));
if (chosen) root.dataset.theme = chosen;

function switchTheme() {
  const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  const next = now === "dark" ? "light" : "dark";
  root.dataset.theme = next;
  remembered((storage) => storage.setItem("probant-theme", next));
}

/** @param {string} text */
function copyButton(text) {
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    className: "copy",
    ariaLive: "polite",
  });
  button.textContent = "Copy";
  button.addEventListener("click", async () => {
    button.textContent = await navigator.clipboard.writeText(text).then(
      () => "Copied",
      () => "Not copied",
    );
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  return button;
}

addEventListener("DOMContentLoaded", () => {
  const theme = /** @type {HTMLElement} */ (document.querySelector(".theme"));
  theme.hidden = false;
  theme.addEventListener("click", switchTheme);

  if (navigator.clipboard) {
    for (const code of document.querySelectorAll(".commands kbd, article pre code:not(.language-text)")) {
      code.after(copyButton(code.textContent));
    }
  }

  const contents = document.querySelector(".contents");
  const narrow = matchMedia("(max-width: 800px)");
  if (contents instanceof HTMLDetailsElement) {
    contents.open = !narrow.matches;
    narrow.addEventListener("change", () => (contents.open = !narrow.matches));
  }

  const video = document.querySelector("video");
  if (video && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
    video.play().catch(() => {}); // Where a browser will not, the poster and the controls remain.
  }
});
