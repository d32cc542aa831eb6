"""The app that the stored plans are about. With WELCOME set it signs visitors in, and DYE colours one page."""

import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FORM = """<title>Notes</title><body style="font: 10px sans-serif">
<label>Note <input id=note size=8></label> <button onclick="add()">Add</button> <button disabled>Undo</button>
<label>Size <select><option>Small<option>Large</select></label> <label><input type=checkbox>Pinned</label>
<label>File <input type=file onchange="say(files[0].name)"></label>
<button ondblclick="say(prompt('New name'))" onmouseenter="say('Twice')">Rename</button>
<a href=/notes.csv download>Export</a> <a href=/box target=_blank>Box</a>
<b draggable=true>Card</b> <b ondragover="event.preventDefault()" ondrop="say('Dropped')" data-testid=bin>Bin</b>
<ul id=list></ul><p id=said role=status></p><time>now</time><script>
const say = (text) => (said.textContent = text);
async function add() {
  const answer = await fetch("/api/notes", { method: "POST", body: JSON.stringify({ text: note.value }) });
  answer.ok ? (list.appendChild(document.createElement("li")).textContent = note.value) : say("Not saved");
}
</script>"""
WELCOME = "<script>document.cookie = 'user=member'; localStorage.theme = 'dark'; sessionStorage.tab = 'all'</script>"
WHO = "<body><script>document.write([document.cookie, localStorage.theme, sessionStorage.tab].join(' '))</script>"
BOX = "<div style='height: 80px; background: {}'></div>"
PAGES = {
    "/": FORM + WELCOME * ("WELCOME" in os.environ),
    "/who": WHO,
    "/box": BOX.format("navy"),
    "/dyed": BOX.format(os.environ.get("DYE", "navy")),
    "/notes.csv": "buy milk",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200 if self.path in PAGES else 404, PAGES.get(self.path, "No such page").encode())

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(*((500, b"The disk is full") if b"too much" in body else (201, body)))

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
