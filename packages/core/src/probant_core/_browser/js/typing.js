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

  probant.holdsTyping = (elements) =>
    elements.length > 0 &&
    elements.every((element) => standing().some((field) => field.contains(probant.controlOf(element))));

  // Whether the words are in sight only within fields that were typed in.
  probant.onlyTyped = (words) => {
    const count = (roots) => squeeze(probant.text(roots).join(" ")).split(words).length - 1;
    const typedIn = count(standing());
    return typedIn > 0 && typedIn >= count();
  };
})();
