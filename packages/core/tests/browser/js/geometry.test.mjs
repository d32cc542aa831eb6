import assert from "node:assert/strict";
import { test } from "node:test";
import * as geometry from "../../../src/probant_core/_browser/js/visibility/geometry.js";

const { EVERYWHERE, NOWHERE } = geometry;
const rect = (left, top, right, bottom) => ({ left, top, right, bottom });

/** 200 by 100 pixels, with 300 more of content below. */
const ELEMENT = {
  getBoundingClientRect: () => ({ ...rect(10, 20, 210, 120), width: 200, height: 100 }),
  clientWidth: 200,
  scrollWidth: 200,
  clientHeight: 100,
  scrollHeight: 400,
};
const STYLE = {
  display: "block",
  position: "static",
  overflowX: "visible",
  overflowY: "visible",
  contain: "none",
  clip: "auto",
  clipPath: "none",
  maskImage: "none",
};

for (const [name, [box, shows]] of Object.entries({
  "a box that is partly inside shows": [rect(90, 90, 150, 150), true],
  "so does a line one pixel high": [rect(0, 0, 50, 1), true],
  "a single pixel does not": [rect(0, 0, 1, 1), false],
  "nor does a box that only touches the edge": [rect(100, 0, 150, 50), false],
})) {
  test(name, () => assert.equal(geometry.showsIn(box, rect(0, 0, 100, 100)), shows));
}

for (const [name, [style, left]] of Object.entries({
  "no shape clips nothing": [{}, EVERYWHERE],
  "a circle of no size clips everything": [{ clipPath: "circle(0px at 50% 50%)" }, NOWHERE],
  "so does a clear mask": [{ maskImage: "linear-gradient(rgba(0, 0, 0, 0), rgba(0, 0, 0, 0))" }, NOWHERE],
  "one inset applies to all sides": [{ clipPath: "inset(50%)" }, rect(110, 70, 110, 70)],
  "four go clockwise from the top": [{ clipPath: "inset(1px 2px 3px 4px round 5px)" }, rect(14, 21, 208, 117)],
  "a polygon leaves its bounds": [{ clipPath: "polygon(0px 10px, 50% 0px, 25% 100%)" }, rect(10, 20, 110, 120)],
  "clip cuts a positioned element": [
    { position: "absolute", clip: "rect(1px, 30px, 40px, 2px)" },
    rect(12, 21, 40, 60),
  ],
  "but no other": [{ clip: "rect(0px, 0px, 0px, 0px)" }, EVERYWHERE],
})) {
  test(name, () => assert.deepEqual(geometry.shapeClip(ELEMENT, { ...STYLE, ...style }), left));
}

for (const [name, [style, left]] of Object.entries({
  "content may overflow": [{}, EVERYWHERE],
  "hidden overflow is cut off": [{ overflowX: "hidden", overflowY: "hidden" }, rect(10, 20, 210, 120)],
  "so is contained paint": [{ contain: "paint" }, rect(10, 20, 210, 120)],
  "one axis can be cut alone": [{ overflowX: "clip" }, rect(10, -Infinity, 210, Infinity)],
  "what scrolling reaches is kept": [{ overflowX: "auto", overflowY: "auto" }, rect(10, -280, 210, 420)],
  "an inline box cuts nothing": [{ display: "inline", overflowX: "hidden" }, EVERYWHERE],
})) {
  test(name, () => assert.deepEqual(geometry.overflowClip(ELEMENT, { ...STYLE, ...style }, EVERYWHERE), left));
}

test("nothing can be scrolled to in a box that is itself clipped away", () => {
  const style = { ...STYLE, overflowX: "auto", overflowY: "auto" };
  assert.deepEqual(geometry.overflowClip(ELEMENT, style, rect(0, 0, 500, 21)), NOWHERE);
});
