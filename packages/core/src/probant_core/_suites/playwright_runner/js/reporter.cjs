// Writes each event to the journal as it happens, in the shapes of Playwright's JSON report.
"use strict";
const fs = require("fs");
const path = require("path");
const { record, settings } = require("./shared.cjs");

const LONGEST_TEXT = 64_000;

const head = (text) => (text?.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);
const tail = (text) => (text.length > LONGEST_TEXT ? `…${text.slice(-LONGEST_TEXT)}` : text);

function describeError({ message, value, location, snippet }) {
  const place = location?.file.startsWith(__dirname) ? {} : { location, snippet: head(snippet) };
  return { message: head(message ?? value ?? ""), ...place };
}

/** No public field says whether `.only` was used. Anything but a plain no costs a listing, and nothing worse. */
function mayBeFocused(node) {
  return node !== undefined && (node._only !== false || mayBeFocused(node.parent));
}

class Reporter {
  constructor() {
    this.bodies = 0;
    record({ type: "loaded" });
  }

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    const tests = suite.allTests();
    const describe = (test) => {
      const [, name, file, ...titles] = test.titlePath();
      const namesakes = config.projects.filter((project) => project.name === name);
      const twin = Math.max(namesakes.indexOf(test.parent.project()), 0);
      return { id: test.id, project: name, twin, file, titles, repeat: test.repeatEachIndex, location: test.location };
    };
    record({
      type: "planned",
      version: config.version,
      workers: config.workers,
      focused: tests.some(mayBeFocused),
      tests: tests.map(describe),
    });
  }

  onTestBegin(test) {
    record({ type: "began", test: test.id });
  }

  onTestEnd(test, result) {
    record({
      type: "ended",
      test: test.id,
      expectedStatus: test.expectedStatus,
      annotations: test.annotations.filter(({ type }) => type === "skip" || type === "fixme"),
      retries: test.retries,
      result: {
        status: result.status,
        retry: result.retry,
        duration: result.duration,
        errors: result.errors.map(describeError),
        stdout: [{ text: tail(result.stdout.join("")) }],
        stderr: [{ text: tail(result.stderr.join("")) }],
        attachments: result.attachments.map((attachment) => this.asFile(attachment)),
      },
    });
  }

  onError(error) {
    record({ type: "error", error: describeError(error) });
  }

  onEnd({ status }) {
    record({ type: "finished", status });
  }

  asFile({ name, contentType, path: file, body }) {
    if (!file && body) {
      file = path.join(path.dirname(settings.journal), `body-${this.bodies++}`);
      fs.writeFileSync(file, body);
    }
    return { name, contentType, path: file };
  }
}

module.exports = Reporter;
