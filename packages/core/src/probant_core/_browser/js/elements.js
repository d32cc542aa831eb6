// Describes the elements that a locator matched, so that Python can choose among them and judge them.
(() => {
  const probant = globalThis[Symbol.for("probant")];
  if (probant.describe) return;
  const { Sight, inked, parentOf, shadowOf } = probant;

  const FIELD = "input, textarea, select";
  const CONTROL = `${FIELD}, a, button, summary, [role]:not([role=img]), [tabindex], [onclick]`;
  const NOT_TYPED = /^(button|submit|reset|image|checkbox|radio|file|hidden)$/;
  const PLAIN_TEXT = /^(text|search|email|password|tel|url|textarea)$/;
  const TICKED_ROLES = /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/;
  const SAMPLES = {
    date: "2026-01-31",
    time: "17:30",
    "datetime-local": "2026-01-31T17:30",
    month: "2026-01",
    week: "2026-W05",
  };
  let held = [];

  const isBox = (element) => element.matches("input[type=checkbox], input[type=radio]");
  const isTyped = (element) =>
    element.isContentEditable || (element.matches("input, textarea") && !NOT_TYPED.test(element.type));

  // The control that the element stands for: a label's, or the only one within a custom element.
  function controlOf(element) {
    if (element.matches(FIELD)) return element;
    const inner = shadowOf(element)?.querySelectorAll(FIELD);
    return element.closest("label")?.control ?? (inner?.length === 1 ? inner[0] : element);
  }

  const USABLE = {
    fill: isTyped,
    check: (element) => isBox(element) || TICKED_ROLES.test(element.getAttribute("role")),
    select: (element) => element.matches("select"),
    upload: (element) => element.matches("input[type=file]"),
    value: (element) => valuesOf(element) !== null,
  };

  function valuesOf(element) {
    if (element.matches("select")) return [...element.selectedOptions].flatMap((o) => [o.value, o.label]);
    if (element.matches("input, textarea, output")) return [element.value];
    if (element.isContentEditable || element.getAttribute("role") === "combobox") return [element.innerText.trim()];
    const values = ["aria-valuenow", "aria-valuetext"].map((name) => element.getAttribute(name)).filter(Boolean);
    return values.length ? values : null;
  }

  // The words of a button are as disabled as the button, and a custom element says so with an attribute.
  const isEnabled = (element) =>
    !element.matches(":disabled") &&
    !element.closest('button:disabled, [aria-disabled="true"]') &&
    !(shadowOf(element) && element.hasAttribute("disabled"));

  function statesOf(element) {
    const aria = (name) => element.getAttribute(`aria-${name}`);
    const checked = isBox(element) ? String(element.checked) : (aria("checked") ?? aria("pressed"));
    const details = element.matches("details, summary") && element.closest("details");
    const expanded = details ? String(details.open) : aria("expanded");
    const readonly = element.readOnly || aria("readonly") === "true";
    const states = {
      enabled: isEnabled(element),
      disabled: !isEnabled(element),
      checked: checked === "true",
      unchecked: checked === "false",
      focused: element.getRootNode().activeElement === element,
      editable: (isTyped(element) || element.matches("select")) && isEnabled(element) && !readonly,
      readonly,
      expanded: expanded === "true",
      collapsed: expanded === "false",
      selected: element.selected === true || aria("selected") === "true",
      required: element.required === true || aria("required") === "true",
      invalid: element.matches(":invalid") || aria("invalid") === "true",
    };
    return Object.keys(states).filter((state) => states[state]);
  }

  function within(element, ancestor) {
    while (element && element !== ancestor) element = parentOf(element);
    return Boolean(element);
  }

  function centreOf(element) {
    const rect = [...element.getClientRects()].find((box) => box.width > 0 && box.height > 0);
    return rect && [rect.left + rect.width / 2, rect.top + rect.height / 2];
  }

  function topmostAt(point) {
    let hit = document.elementFromPoint(...point);
    for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(...point)) && inner !== hit; ) hit = inner;
    return hit;
  }

  // Words or a drawing that let the pointer through to what they are the caption of, as a diagram's labels do.
  // A control that does so is switched off, and has no such owner.
  function ownerOf(element) {
    let owner = element;
    for (; owner && getComputedStyle(owner).pointerEvents === "none"; owner = parentOf(owner)) {
      if (owner.matches(CONTROL)) return null;
    }
    if (!owner || owner === element) return null;
    return owner instanceof SVGElement || getComputedStyle(owner).cursor === "pointer" ? owner : null;
  }

  // Whether the pointer, at the element's centre, is on what lies beneath it within its owner.
  function letsThrough(element) {
    const [owner, centre] = [ownerOf(element), centreOf(element)];
    const hit = owner && centre && topmostAt(centre);
    return within(hit, owner) && Boolean(element.compareDocumentPosition(hit) & Node.DOCUMENT_POSITION_PRECEDING);
  }

  const motionsOf = (element) =>
    document
      .getAnimations()
      .filter((a) => a.playState === "running" && within(element, a.effect?.target))
      .filter((a) => !/color|shadow/.test(a.transitionProperty));

  // As a button that pulses or bobs does.
  const isEndless = ({ effect }) => effect.getComputedTiming().endTime === Infinity;
  const neverRests = (element) => motionsOf(element).some(isEndless);

  // Where a click lands on the element right now, with no scrolling.
  function pointOn(element) {
    const centre = centreOf(element);
    if (!centre || window !== top || visualViewport.scale !== 1 || !within(topmostAt(centre), element)) return null;
    return motionsOf(element).length ? null : centre;
  }

  // From the top down, through shadow roots.
  function layersAt(root, x, y) {
    const own = root.elementsFromPoint(x, y).filter((layer) => layer.getRootNode() === root);
    return own.flatMap((layer) => (shadowOf(layer) ? [...layersAt(shadowOf(layer), x, y), layer] : [layer]));
  }

  // Whether a modal dialog, or a backdrop that fills the window, lies over the element.
  function isInert(element) {
    const modal = [...document.querySelectorAll(":modal")].at(-1);
    if (element.closest("[inert]") || (modal && !within(element, modal))) return true;
    const [x, y] = centreOf(element) ?? [0, 0];
    const clamp = (value, size) => Math.min(Math.max(value, 0), size - 1);
    for (const layer of layersAt(document, clamp(x, innerWidth), clamp(y, innerHeight))) {
      if (within(element, layer)) return false;
      const { width, height } = layer.getBoundingClientRect();
      const fills = width >= 0.95 * innerWidth && height >= 0.95 * innerHeight;
      if (fills && getComputedStyle(layer).position === "fixed") return true;
    }
    return false;
  }

  function leaves(element) {
    const address = element.closest("a[href]")?.getAttribute("href");
    if (address) return !/^(#$|javascript:)/.test(address);
    return element.type === "submit" && Boolean(element.form?.hasAttribute("action"));
  }

  function brief(text) {
    const words = (text ?? "").replace(/[\s\x01]+/g, " ").trim();
    return words.length > 50 ? `${words.slice(0, 49)}…` : words;
  }

  function summaryOf(element, sight) {
    const label = element.getAttribute("aria-label") ?? element.labels?.[0]?.textContent;
    const name = brief(label || sight.text(element)[0].trim() || element.textContent || element.getAttribute("placeholder"));
    const kind = element.getAttribute("role") ?? (element.localName === "a" ? "link" : element.localName);
    return `${kind}${name && ` "${name}"`}`;
  }

  // The nearest words around the element that are not its own.
  function contextOf(element) {
    const own = brief(element.labels?.[0]?.innerText || element.innerText);
    let outer = parentOf(element)?.closest("tr, li") ?? parentOf(element);
    while (outer && ["", own].includes(brief(outer.innerText))) outer = parentOf(outer);
    return outer && !outer.matches("html, body") ? brief(outer.innerText) : "";
  }

  // Playwright finds an element by hidden text too, such as a badge that is switched off or an option that is not chosen.
  function holds(text, words) {
    const bare = (some) => some.replace(/[\s\x01\u200b\u00ad]+/g, "").toLowerCase();
    return words.every((wanted) => bare(text).includes(bare(wanted)));
  }

  // Whether it can be used though it is not seen: it is only transparent, or lies unseen within something that is not.
  function isWithinReach(element, words) {
    const { width, height } = element.getBoundingClientRect();
    if (!element.checkVisibility({ visibilityProperty: true }) || width * height === 0) return false;
    if (words.length && !holds(element.innerText ?? element.textContent, words)) return false;
    const sight = new Sight({ faded: true });
    return sight.sees(element) || sight.sees(parentOf(element) ? surroundOf(element) : element);
  }

  // What is around the element, past a tiny wrapper that keeps it for screen readers or for an editor's keys.
  function surroundOf(element) {
    const parent = parentOf(element);
    const wraps = [1, 2, 3].includes(parent.offsetWidth) && parent.offsetHeight <= 1 && parent.childElementCount === 1;
    return (wraps && parentOf(parent)) || parent;
  }

  // Styled checkboxes, sliders and drop-downs hide the input, and show its label or a drawing beside it.
  function standIn(element, sight) {
    if (!isBox(element) && !element.matches("input:is([type=file], [type=range], [role=combobox])")) return null;
    const label = [...element.labels].find((candidate) => sight.sees(candidate));
    return label ?? (element.checkVisibility() && sight.sees(surroundOf(element)) ? surroundOf(element) : null);
  }

  // A code editor draws its text itself, and takes the keys through a <textarea> that shows nothing.
  function isRelay(element, seen) {
    if (!element.matches("textarea")) return false;
    return !seen || Math.min(element.clientWidth, element.clientHeight) <= 2 || !inked(getComputedStyle(element));
  }

  probant.describe = (elements, { need, attribute, words }) => {
    const sight = new Sight();
    const controls = need in USABLE || need === "state";
    held = elements;
    return elements.map((match, index) => {
      const element = controls ? controlOf(match) : match;
      const wanted = match.matches("option") || element !== match ? [] : words;
      const seen = sight.sees(element);
      const visible = seen ? !wanted.length || holds(sight.text(element)[0], wanted) : standIn(element, sight) !== null;
      const found = { index, visible, rendered: visible || isWithinReach(element, wanted), proxied: visible && !seen };
      if (index < 30) found.summary = summaryOf(element, sight);
      if (need === "see") return { ...found, muted: Boolean(match.closest('[aria-hidden="true"]')) };
      if (index < 30 && (elements.length > 1 || need === "check")) found.context = contextOf(element);
      const values = valuesOf(element);
      const readable = attribute ? element.hasAttribute(attribute) : visible || values !== null;
      const usable = { read: readable, state: found.rendered }[need] ?? USABLE[need]?.(element) ?? true;
      Object.assign(found, { usable, enabled: isEnabled(element), inert: elements.length > 1 && isInert(element) });
      if (need === "point" || need === "any") found.elusive = index < 30 && (ownerOf(element) !== null || neverRests(element));
      if (need === "fill") found.relay = isRelay(element, seen);
      if (need === "value") return { ...found, values: values ?? [], password: element.type === "password" };
      if (need === "state" || need === "check") return { ...found, states: statesOf(element) };
      if (need === "point") return { ...found, point: index < 30 ? pointOn(element) : null, leaves: leaves(element) };
      if (need !== "read" || !usable) return found;
      const text = () => sight.text(element)[0].replaceAll("\x01", "").replace(/\s+/g, " ").trim();
      return { ...found, content: attribute ? element.getAttribute(attribute) : (values?.[0] ?? text()) };
    });
  };

  // Which of the elements last described these are.
  probant.placesOf = (elements) => elements.map((element) => held.indexOf(element));

  // Readies a plain text field to be typed over. False if it takes more than that, and why if it cannot be done.
  probant.selectAll = (index, value) => {
    const field = held[index] && controlOf(held[index]);
    const example = value && SAMPLES[field?.type];
    if (example && !Object.assign(document.createElement("input"), { type: field.type, value: value.trim() }).value) {
      return `takes a value such as ${example}`;
    }
    if (!field?.isConnected || !PLAIN_TEXT.test(field.type) || !statesOf(field).includes("editable")) return false;
    field.scrollIntoViewIfNeeded();
    field.select();
    field.focus();
    return field.getRootNode().activeElement === field || (isInert(field) && "is behind a dialog");
  };

  probant.focus = (match, caretAtEnd) => {
    const element = controlOf(match);
    if (element.getRootNode().activeElement === element) return;
    element.focus();
    if (caretAtEnd) getSelection().modify("move", "forward", "documentboundary");
  };

  // What a person clicks to tick this box: the box, or what is drawn over it or in its place.
  probant.tickTarget = (match) => {
    const box = controlOf(match);
    const label = standIn(box, new Sight());
    (box.checkVisibility() ? box : label)?.scrollIntoViewIfNeeded();
    if (!isBox(box) || pointOn(box)) return box;
    const centre = centreOf(box);
    const cover = centre && topmostAt(centre);
    return cover && within(cover, parentOf(box)) ? cover : (label ?? box);
  };

  // What a person clicks to reach a control that only takes the focus, such as a styled drop-down's input.
  probant.clickTarget = (element) => {
    if (isBox(element)) return probant.tickTarget(element);
    const unseen = element.matches(FIELD) && !new Sight().sees(element);
    return (unseen && element.closest("label")) || element;
  };

  // The file input that the element stands for, or a transparent one that is laid over it to take its clicks.
  probant.fileInputOf = (match) => {
    if (USABLE.upload(controlOf(match))) return controlOf(match);
    match.scrollIntoViewIfNeeded();
    const centre = centreOf(match);
    const cover = centre && topmostAt(centre);
    return cover && USABLE.upload(cover) ? cover : match;
  };

  // Whether the pointer would reach an elusive element, which Playwright's own tests would never find.
  probant.isReached = (element) => {
    element.scrollIntoViewIfNeeded();
    const centre = motionsOf(element).every(isEndless) && centreOf(element);
    return letsThrough(element) || Boolean(centre && within(topmostAt(centre), element));
  };

  probant.controlOf = controlOf;
  probant.optionsOf = (match) => [...controlOf(match).options].map((o) => [o.value, o.label, o.disabled]);
  probant.attributes = (name) => [...document.querySelectorAll(`[${name}]`)].map((e) => e.getAttribute(name));
})();
