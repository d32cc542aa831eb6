// Normalises and compares text. Nothing here touches the page.

/** Stands between two boxes where a reader may or may not see a space. */
export const SEAM = "\x01";

export const collapseSpaces = (/** @type {string} */ text) => text.replace(/\s+/g, " ");

/** The text on one line, with seams as spaces. @param {string} text */
export const squeeze = (text) => text.replace(/[\s\x01]+/g, " ").trim();

/** An accessible name as Playwright compares it. @param {string} text */
export function normalizeName(text) {
  const printed = text.replace(/[\u200b\u00ad]/g, "");
  return collapseSpaces(printed).trim().toLowerCase();
}

/** The text on one line of at most 50 characters. @param {string | null} [text] */
export function shorten(text) {
  const line = squeeze(text ?? "");
  return line.length > 50 ? `${line.slice(0, 49)}…` : line;
}

/** Whether the text has every phrase, whatever the case and spacing. */
export function containsAll(/** @type {string} */ text, /** @type {string[]} */ phrases) {
  const letters = (/** @type {string} */ some) => some.replace(/[\s\x01\u200b\u00ad]+/g, "").toLowerCase();
  return phrases.every((phrase) => letters(text).includes(letters(phrase)));
}

/** Whether a name made from this text, in any order, could contain the wanted one, which is normalised. */
export function mayContain(/** @type {string} */ text, /** @type {string} */ wanted) {
  const letters = normalizeName(text).replaceAll(" ", "");
  return wanted.split(" ").every((word) => letters.includes(word));
}

/** The text as a value of CSS's `text-transform` shows it. */
export function transformText(/** @type {string} */ text, /** @type {string} */ transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  if (transform !== "capitalize") return text;
  return text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase());
}
