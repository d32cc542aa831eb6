// Holds a frame still for one picture, and says which regions cannot be held.
//
// The app must not notice: no node or style is touched, and its animations keep their time and their events.
// Each is only taken off its element for a moment, while a copy that stands still takes its place.
async (volatile) => {
  const probant = globalThis[Symbol.for("probant")];
  const WATCH = 130; // Milliseconds in which a spinner that a script draws has moved.
  const SMALL = 0.05; // Of the viewport. A larger part that a script redraws is content, and is compared.
  const LONGEST = 15000; // It lets go by itself, should nobody ask.

  const roots = [document];
  const elements = [];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      elements.push(element);
      if (element.shadowRoot) roots.push(element.shadowRoot);
    }
  }

  // Unlike a timer, this is not taken for work that the page has pending.
  const pause = (duration) => new Promise((done) => AbortSignal.timeout(duration).addEventListener("abort", done));
  const frame = () => new Promise((done) => probant.nativeFrame(done));
  const inView = (r) => r.width && r.height && r.right > 0 && r.bottom > 0 && r.left < innerWidth && r.top < innerHeight;
  const shown = (element) => inView(element.getBoundingClientRect()) && element.checkVisibility({ visibilityProperty: true });
  const boxOf = ({ left, top, right, bottom }) => [left, top, right, bottom];
  const around = (element) => boxOf(element.getBoundingClientRect());
  const undo = [];
  const poses = new Map(); // Each copy, and the time at which it is pictured.

  function hold(animation) {
    const { effect } = animation;
    if (!effect?.target || animation.timeline !== document.timeline) return;
    const endless = effect.getComputedTiming().endTime === Infinity;
    if (!endless && (animation.playState !== "running" || !animation.playbackRate)) return;
    // Made from its parts, since Chromium's own copy of a CSS animation would send the app that animation's events.
    const { target, pseudoElement, composite } = effect;
    const options = { ...effect.getTiming(), pseudoElement, composite };
    const copy = new Animation(new KeyframeEffect(target, effect.getKeyframes(), options));
    undo.push(() => {
      effect.target = target;
      copy.cancel();
    });
    copy.pause();
    const { delay, duration, endTime } = effect.getComputedTiming();
    copy.currentTime = delay + duration * 0.37;
    poses.set(copy, endless || animation.playbackRate < 0 ? 0 : endTime);
    effect.target = null;
  }

  function hideCaret(field) {
    const hiding = field.animate({ caretColor: ["transparent", "transparent"] }, { fill: "both" });
    undo.push(() => hiding.cancel());
  }

  // The lines that show a value which is new in every run. What follows it on the line moves with its width.
  function volatileLines(element) {
    const holds = (text) => volatile.some((value) => text.toLowerCase().includes(value));
    if (element.matches("input, textarea")) return holds(element.value) && shown(element) ? [around(element)] : [];
    return [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])]
      .filter((node) => node.nodeType === Node.TEXT_NODE && holds(node.data))
      .flatMap((node) => {
        if (element.matches("option")) return [around(element.closest("select") ?? element)];
        let block = element;
        while (block.parentElement && /^(inline|contents)$/.test(getComputedStyle(block).display)) block = block.parentElement;
        const [range, { left, right }] = [new Range(), block.getBoundingClientRect()];
        range.selectNodeContents(node);
        return [...range.getClientRects()].map((r) => [Math.min(left, r.left), r.top, Math.max(right, r.right), r.bottom]);
      });
  }

  function imagesOf(element) {
    const styles = [null, "::before", "::after"].map((part) => getComputedStyle(element, part));
    const named = styles.flatMap((style) => [...(style.backgroundImage + style.content).matchAll(/url\("(.+?)"\)/g)]);
    const urls = [element.localName === "img" && element.currentSrc, ...named.map((match) => match[1])];
    return urls.filter(Boolean).map((url) => [url, around(element)]);
  }

  const movesByItself = (element) =>
    element.matches("progress:indeterminate, marquee, svg:has(animate, animateTransform, animateMotion)") ||
    (element.localName === "video" && (!element.paused || element.currentTime > 0));

  function drawing(canvas) {
    try {
      return canvas.toDataURL();
    } catch {
      return ""; // It holds a picture from another origin.
    }
  }

  function small(element) {
    const { width, height } = element.getBoundingClientRect();
    return width * height < SMALL * innerWidth * innerHeight;
  }

  // A box that turns reaches beyond where it is now.
  function sweep(element) {
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const more = Math.min(width, height) / 4;
    return [left - more, top - more, right + more, bottom + more];
  }

  await Promise.race([document.fonts.ready, pause(1000)]);
  const timers = probant.longTimers();
  const restless = new Set();
  const observer = new MutationObserver((records) => {
    for (const { target } of records) restless.add(target instanceof Element ? target : target.parentElement);
  });
  let scrolled = false;
  const onScroll = () => (scrolled = true);
  const release = () => undo.splice(0).forEach((step) => step());
  undo.push(() => observer.disconnect(), () => removeEventListener("scroll", onScroll, true));
  pause(LONGEST).then(release);

  addEventListener("scroll", onScroll, true);
  for (const root of roots) {
    root.getAnimations().forEach(hold);
    if (root.activeElement) hideCaret(root.activeElement);
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  }
  // The compositor keeps the last value that it drew until it is sent one that differs from the page's own last.
  if (poses.size) await Promise.race([frame().then(frame), pause(1000)]);
  for (const [copy, time] of poses) copy.currentTime = time;
  const visible = elements.filter(shown);
  const canvases = visible.filter((element) => element.localName === "canvas" && small(element));
  const drawings = canvases.map(drawing);
  const watched = pause(WATCH);

  probant.release = async () => {
    try {
      await watched;
      canvases.forEach((canvas, index) => drawing(canvas) === drawings[index] || restless.add(canvas));
      const moving = [...restless].filter((element) => element && small(element) && shown(element));
      const fired = (all) => all.filter(({ left }) => left <= 0).length;
      return {
        ignored: [...moving.map(sweep), ...visible.filter(movesByItself).map(around), ...elements.flatMap(volatileLines)],
        images: visible.flatMap(imagesOf),
        timers: [timers.length, fired(timers)],
        blurred: scrolled || fired(probant.longTimers()) !== fired(timers),
      };
    } finally {
      release();
    }
  };
}
