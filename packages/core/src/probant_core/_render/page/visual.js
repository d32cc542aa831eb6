/* The range input holds each slider's state and serves the keyboard. Dragging on the picture moves it too. */
for (const wipe of all(".wipe")) {
  const range = wipe.parentElement.querySelector("input");
  const draw = () => wipe.style.setProperty("--at", `${range.value}%`);
  const follow = ({ clientX, pointerId }) => {
    if (!wipe.hasPointerCapture(pointerId)) return;
    const { left, width } = wipe.getBoundingClientRect();
    range.value = (100 * (clientX - left)) / width;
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
