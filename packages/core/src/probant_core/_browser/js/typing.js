// For agent checks: remembers what was typed where, so that reading it back is not taken for evidence.
(() => {
  const probant = globalThis[Symbol.for("probant")];
  if (probant.holdsTyping) return;

  const typed = new Map();
  const squeeze = (text) => text.replace(/[\s\x01]+/g, " ").trim();
  const contentOf = (field) => squeeze(field.isContentEditable ? field.innerText : String(field.value ?? ""));

  // Before the app's own handlers: what they make of the text is the app's doing.
  addEventListener(
    "input",
    (event) => {
      const field = event.composedPath()[0];
      typed.set(field, contentOf(field));
    },
    true,
  );

  const standing = () => [...typed.keys()].filter((field) => field.isConnected && contentOf(field) === typed.get(field));

  const seen = (roots) => squeeze(probant.text(roots).join(" "));
  const times = (text, words) => text.toLowerCase().split(words.toLowerCase()).length - 1;

  // An element's text and name take in those of the fields within it.
  function owesWords(element, words) {
    const fields = standing().filter((field) => field !== element && element.contains(field));
    const typedIn = times(seen(fields), words);
    const mentioned = typedIn > 0 || fields.some((field) => times(contentOf(field), words) > 0);
    return mentioned && typedIn >= times(seen([element]), words);
  }

  // A field that is found by its label is the app's own, whatever it holds.
  probant.holdsTyping = (elements, { words, byContent }) =>
    elements.length > 0 &&
    elements.every((element) => {
      const control = probant.controlOf(element);
      const inside = standing().some((field) => field.contains(control) && (byContent || field !== control));
      return inside || (words !== "" && owesWords(element, words));
    });

  // Whether the words are in sight only within fields that were typed in.
  probant.onlyTyped = (words) => {
    const count = (roots) => seen(roots).split(words).length - 1;
    const typedIn = count(standing());
    return typedIn > 0 && typedIn >= count();
  };

  // Whether typing or choosing may have taken the words out of sight. What an <input> holds was never in sight.
  probant.typedOver = (words) =>
    standing().some((field) => field.isContentEditable || times(squeeze(field.textContent), words) > 0);

  // For the untouched twin: whether the words are in sight only where typing or choosing could replace them.
  probant.onlyInFields = (words) => {
    const inFields = times(seen([...document.querySelectorAll("select, [contenteditable]:read-write")]), words);
    return inFields > 0 && inFields >= times(seen(), words);
  };
})();
