/* The slider between two screenshots. Its range input holds the state and serves the keyboard; dragging on the
   picture moves it too. */
for (const wipe of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".wipe"))) {
  const range = /** @type {HTMLInputElement} */ (wipe.parentElement?.querySelector("input"));
  const draw = () => wipe.style.setProperty("--at", `${range.value}%`);
  const follow = (/** @type {PointerEvent} */ { clientX, pointerId }) => {
    if (!wipe.hasPointerCapture(pointerId)) return;
    const { left, width } = wipe.getBoundingClientRect();
    range.value = String((100 * (clientX - left)) / width);
    draw();
  };
  range.hidden = false;
  range.addEventListener("input", draw);
  wipe.addEventListener("pointermove", follow);
  wipe.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    wipe.setPointerCapture(event.pointerId);
    follow(event);
  });
  draw();
}
