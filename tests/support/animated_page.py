"""A page on which much moves and nothing changes."""

import time
from io import BytesIO

from PIL import Image

from support.site import Reply

STEPS = """
    - goto: /
    - fill: { label: Note, value: "note ${PROBANT_UNIQUE}" }
    - click: { role: button, name: Add }
    - expect_text: "Added note ${PROBANT_UNIQUE}"
    - click: { label: Search }
    - expect_visible: { label: Search }
"""
KEYS = "mask: { testid: clock }"
_PAGE = """<style>
  @keyframes turn { to { transform: rotate(360deg) } }
  @keyframes fade { from { opacity: 0 } }
  .spinner, .busy::after { content: ""; display: inline-block; width: 80px; height: 80px; border: 12px solid #ddd;
    border-top-color: navy; animation: turn 0.9s linear infinite }
  h1 { animation: fade 20s; font-size: 60px; margin: 0 }
  #bar { height: 30px; width: 0; background: teal; transition: width 30s linear }
  #search { font-size: 200px; width: 300px; caret-shape: block }
  output { font-size: 50px }
</style>
<h1>Notes</h1><div id=bar></div>
<div class=spinner></div><span class=busy></span><span id=host></span><img src=/moving><progress></progress>
<div id=drawn style="display: inline-block; width: 90px; height: 90px; margin: 30px; background: purple"></div>
<iframe width=130 height=130 srcdoc="<style>@keyframes t { to { rotate: 1turn } }</style>
  <div style='width: 90px; height: 90px; background: red; animation: t 1s infinite'></div>"></iframe>
<b data-testid=clock style="font-size: 50px">NOW</b>
<p><label>Note <input id=note></label> <label>Search <input id=search></label>
<div style="margin-left: SHIFTpx"><button onclick="say(`Added ${note.value}`); bar.style.width = '900px'">Add</button>
  <button>Edit</button></div>
<script>
  host.attachShadow({ mode: "open" }).innerHTML = document.querySelector("style").outerHTML + "<i class=spinner></i>";
  setInterval(() => (drawn.style.rotate = `${Date.now() % 360}deg`), 40);
</script>"""


def serve(site, shift=0):
    """`shift` moves the row of buttons, by so many pixels."""
    first, *rest = (Image.new("RGB", (90, 90), colour) for colour in ("red", "green", "blue", "black"))
    first.save(moving := BytesIO(), "WEBP", save_all=True, append_images=rest, duration=40)
    site["/moving"] = Reply(200, moving.getvalue(), "image/webp")
    site["/"] = lambda _: _PAGE.replace("SHIFT", str(shift)).replace("NOW", str(time.time_ns())[-12:-3])
