// What an exported file may need. Each declaration starts with a doc comment, and is copied only if something uses it.

/** What is known of the running test. */
const current = {
  contexts: new Map<BrowserContext, { pending: Set<Request>; tabs: Set<Page> }>(),
  others: [] as BrowserContext[],
  documents: new WeakMap<Page, Response>(),
  faults: [] as { text: string; request?: Request }[],
  excused: new WeakSet<Request>(),
  allowed: [] as ((text: string, url?: string) => boolean)[],
  dialogs: [] as ((dialog: Dialog) => Promise<void>)[],
  lastChecks: [] as (() => void)[],
  tabOpenedAt: 0,
};

/** Accepts dialogs, and notes uncaught errors, 5xx answers and failed requests for `finish`. */
async function watch(page: Page) {
  const context = page.context();
  const pending = new Set<Request>();
  const fault = (request: Request, what: string) =>
    current.faults.push({ text: `${request.method()} ${request.url()}: ${what}`, request });
  current.contexts.set(context, { pending, tabs: new Set([page]) });
  context.on("weberror", (event) => current.faults.push({ text: `Uncaught ${event.error()}` }));
  context.on("request", (request) => pending.add(request));
  context.on("response", (response) => {
    const request = response.request();
    pending.delete(request);
    if (response.status() >= 500) fault(request, `answered ${response.status()}`);
  });
  context.on("requestfailed", (request) => {
    const reason = request.failure()?.errorText ?? "";
    if (pending.delete(request) && !/abort|cancel|_ORB|RESPONSE_CODE/i.test(reason)) fault(request, reason);
  });
  context.on("dialog", (dialog) => {
    const planned = dialog.type() === "beforeunload" ? undefined : current.dialogs.shift();
    (planned?.(dialog) ?? dialog.accept(dialog.defaultValue())).catch(() => {}); // Its page may have closed.
  });
  const noteDocuments = (tab: Page) =>
    tab.on("response", (response) => {
      const isPage = response.request().isNavigationRequest() && response.frame() === tab.mainFrame();
      if (isPage) current.documents.set(tab, response);
    });
  noteDocuments(page);
  context.on("page", noteDocuments).on("page", () => (current.tabOpenedAt = Date.now()));
  await context.addInitScript(() => {
    const own = window as any;
    const { setTimeout: setTimer, open } = own;
    const noteTab = () => (own.__tabAskedAt = Date.now());
    own.open = (...rest: unknown[]) => noteTab() && open(...rest);
    addEventListener("click", (event) => (event.target as Element).closest?.("a[target=_blank]") && noteTab(), true);
    addEventListener("submit", (event) => (event.target as Element).matches("[target=_blank]") && noteTab(), true);
    own.setTimeout = (callback: unknown, ms = 0, ...rest: unknown[]) => {
      if (ms <= 1000) own.__busyUntil = Math.max(own.__busyUntil ?? 0, performance.now() + Number(ms));
      return setTimer(callback, ms, ...rest);
    };
  });
}

/** Waits for a tab that the page has asked for, which Playwright reports only once it begins to load. */
async function tabOpens(page: Page) {
  const takeNote = () => [(window as any).__tabAskedAt ?? 0, delete (window as any).__tabAskedAt][0];
  const askedAt = await page.evaluate(takeNote).catch(() => 0);
  while (current.tabOpenedAt < askedAt && Date.now() < askedAt + STEP_TIMEOUT) await sleep(20);
}

/** Waits for the page's requests, and for its timers and animations of up to a second. */
async function settle(page: Page) {
  const { pending } = current.contexts.get(page.context())!;
  const deadline = Date.now() + Math.max(STEP_TIMEOUT, 3000);
  const timeLeft = () => {
    const ends = document.getAnimations().map((a) => Number(a.effect?.getComputedTiming().endTime) - Number(a.currentTime));
    return Math.max(0, ((window as any).__busyUntil ?? 0) - performance.now(), ...ends.filter((ms) => ms <= 1000));
  };
  for (let round = 0; round < 4 && Date.now() < deadline && !page.isClosed(); round++) {
    await sleep(50);
    await tabOpens(page);
    const ms = await page.evaluate(timeLeft).catch(() => 50); // It is navigating.
    if (!ms && !pending.size) return;
    await sleep(ms);
    while (pending.size && Date.now() < deadline) await sleep(20);
  }
  if (Date.now() >= deadline) pending.clear(); // Or a long poll would hold up every step.
}

/** Lets the pages settle, and fails on what went wrong in them. */
async function finish() {
  const pages = () => [...current.contexts.keys()].flatMap((context) => context.pages());
  await Promise.all(pages().map(settle));
  const problems = current.faults
    .splice(0)
    .filter(({ request }) => !request || !current.excused.has(request))
    .filter(({ text, request }) => !current.allowed.some((allows) => allows(text, request?.url())))
    .map(({ text }) => text);
  for (const page of pages()) {
    const response = current.documents.get(page);
    if (!current.contexts.get(page.context())!.tabs.has(page)) {
      problems.push(`A tab opened at ${page.url()}, but the test went on in the one before`);
    } else if (response && response.status() >= 400 && response.request().method() === "GET") {
      if (!current.excused.has(response.request())) problems.push(`${page.url()} is an error page: ${response.status()}`);
    }
  }
  for (const context of current.others.splice(0)) await context.close();
  current.contexts.clear();
  current.allowed = [];
  current.dialogs = [];
  for (const check of current.lastChecks.splice(0)) check();
  expect(problems, "what went wrong in the app").toEqual([]);
}

/** Lets these fail nothing: each is a glob of addresses, or a part of an uncaught error's text. */
function allow(...entries: string[]) {
  for (const entry of entries) {
    current.allowed.push((text, url) => {
      if (!url) return text.includes(entry);
      const { host, pathname, search } = new URL(url);
      const isWhole = /^(\*|http)/.test(entry) && fitsGlob(entry, url, true);
      return isWhole || fitsGlob(entry, entry.startsWith("/") ? pathname + search : host, true);
    });
  }
}

/** A page in a browser context of its own, which `finish` closes. */
async function newUser(browser: Browser, storageState: State, settings: BrowserContextOptions = {}) {
  const page = await (await browser.newContext({ ...settings, storageState })).newPage();
  current.others.push(page.context());
  await watch(page);
  return page;
}

/** The cookies and storage that some steps leave. */
async function stateAfter(browser: Browser, steps: (page: Page) => Promise<void>, from?: State) {
  const page = await newUser(browser, from ?? { cookies: [], origins: [] }, SETTINGS);
  await steps(page);
  await Promise.all(page.context().pages().map(settle));
  const state = await page.context().storageState({ indexedDB: true });
  await finish();
  return state;
}

/** The saved state in an environment variable, which holds its JSON or its path. */
function stateIn(name: string): State {
  return env(name).trim().startsWith("{") ? JSON.parse(env(name)) : env(name);
}

/** Cookies and storage, or the file that holds them. */
type State = BrowserContextOptions["storageState"];

/** The tab that the last action opened, or else the one that is left. */
async function newestTab(page: Page) {
  await tabOpens(page);
  const tab = page.context().pages().at(-1)!;
  current.contexts.get(page.context())!.tabs.add(tab);
  await tab.waitForLoadState("domcontentloaded");
  return tab;
}

/** Closes a tab that a step opened, and gives the one before. */
async function closeTab(page: Page) {
  expect(page.context().pages().length, "open tabs").toBeGreaterThan(1);
  await page.close();
  return newestTab(page);
}

/** Says how to treat the next dialog, and what its message must hold. */
function onNextDialog(plan: { dismiss?: boolean; answer?: string; text?: string }) {
  let message = "";
  current.dialogs.push((dialog) => {
    message = dialog.message();
    return plan.dismiss ? dialog.dismiss() : dialog.accept(plan.answer ?? dialog.defaultValue());
  });
  current.lastChecks.push(() => expect(squeeze(message), "the dialog's message").toContain(squeeze(plan.text ?? "")));
}

/** Where to look for an element. */
type Scope = Page | Locator;

/** Of several matches: those in a modal dialog, then the visible ones, then those that `whole` also finds. */
function best(scope: Scope, matches: Locator, whole = matches) {
  const here = matches.page().locator(":scope");
  const orElse = (first: Locator, second: Locator) => first.or(here.filter({ hasNot: first }).locator(second));
  const visible = matches.filter({ visible: true });
  const area = orElse(here.locator("dialog:modal, [aria-modal=true]", { has: visible }), here);
  return scope.locator(":scope").locator(area).locator(orElse(whole.filter({ visible: true }), orElse(visible, matches)));
}

/** The best match for a name: "Save" wins over "Save draft", where Playwright alone would refuse to choose. */
function named(scope: Scope, name: string, find: (page: Page, name: string | RegExp) => Locator, hasText?: string) {
  const page = "page" in scope ? scope.page() : scope;
  const whole = new RegExp(`^[\\s:*.!?…]*${escaped(squeeze(name)).replaceAll(" ", "\\s+")}[\\s:*.!?…]*$`, "i");
  const matches = (words: string | RegExp) => find(page, words).filter({ hasText });
  return best(scope, matches(name), matches(whole)).describe(JSON.stringify(name));
}

/** Like `getByRole`, for the best match. */
function byRole(scope: Scope, role: Parameters<Page["getByRole"]>[0], name: string, hasText?: string) {
  return named(scope, name, (page, name) => page.getByRole(role, { name }), hasText);
}

/** Like `getByLabel`, for the best match. */
function byLabel(scope: Scope, label: string, hasText?: string) {
  return named(scope, label, (page, name) => page.getByLabel(name), hasText);
}

/** Like `getByLabel`, for the best match that is a form control. */
function field(scope: Scope, label: string, hasText?: string) {
  const controls = "input, textarea, select, output, [contenteditable], [aria-checked], [aria-valuenow], [role=combobox]";
  return named(scope, label, (page, name) => page.getByLabel(name).and(page.locator(controls)), hasText);
}

/** Like `getByPlaceholder`, for the best match. */
function byPlaceholder(scope: Scope, placeholder: string, hasText?: string) {
  return named(scope, placeholder, (page, name) => page.getByPlaceholder(name), hasText);
}

/** Like `getByText`, for the best match. */
function byText(scope: Scope, text: string, hasText?: string) {
  return named(scope, text, (page, name) => page.getByText(name), hasText);
}

/** The document in the iframe that has this name, title, id or CSS selector. */
function inFrame(page: Page, wanted: string) {
  const selectors = ["name", "title", "id"].map((key) => `iframe[${key}=${JSON.stringify(wanted)}]`);
  if (/[#.[][a-z_]|^iframe\b/i.test(wanted)) selectors.push(wanted);
  return page.locator(selectors.join(", ")).filter({ visible: true }).first().contentFrame().locator(":root");
}

/** Ticks or clears a box, through its label if that covers or replaces it. */
async function setChecked(box: Locator, checked: boolean, options: { timeout?: number } = {}) {
  await expect(box).toBeEnabled(options);
  const label = (await box.evaluateHandle((input: HTMLInputElement) => input.labels?.[0] ?? null)).asElement();
  if (!label) return box.setChecked(checked, options);
  await box.setChecked(checked, { timeout: 1000 }).catch(async () => {
    if ((await box.isChecked()) !== checked) await label.click(options);
  });
  await expect(box).toBeChecked({ checked, ...options });
}

/** Types key by key, after what the field holds. */
async function typeInto(target: Locator, text: string, options: { timeout?: number } = {}) {
  await target.press("End", options);
  await target.page().keyboard.type(text);
}

/** Picks files in a file input, or through a button that opens the file chooser. */
async function upload(target: Locator, files: string[], options: { timeout?: number } = {}) {
  const isInput = await target.evaluate((element) => element.matches("input[type=file], label"), undefined, options);
  if (isInput) return target.setInputFiles(files, options);
  await target.scrollIntoViewIfNeeded(options);
  const cover = await target.evaluateHandle((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2)?.closest("input[type=file]") ?? null;
  });
  const input = cover.asElement();
  if (input) return input.setInputFiles(files, options);
  const [chooser] = await Promise.all([target.page().waitForEvent("filechooser", options), target.click(options)]);
  await chooser.setFiles(files);
}

/** The text that a person can see in a part of the page, or in all of it and its frames. */
async function visibleText(scope: Scope) {
  return [...new Set((await readings(scope)).map(squeeze))].join("\n");
}

/** Each block of that text, and the whole of it. */
async function visibleBlocks(scope: Scope) {
  return [...new Set((await readings(scope)).flatMap((text) => [...text.split("\n"), text]).map(squeeze))];
}

/** The visible text of each root, one block a line: as it is written, and as it is drawn. */
async function readings(scope: Scope): Promise<string[]> {
  const readAll = (roots: Element[]) => {
    const read = (node: Node, parent: CSSStyleDeclaration, asDrawn: boolean): string => {
      if (node instanceof Text) {
        if (parent.visibility !== "visible") return "";
        if (asDrawn && parent.textTransform === "uppercase") return node.data.toUpperCase();
        if (asDrawn && parent.textTransform === "lowercase") return node.data.toLowerCase();
        if (asDrawn && parent.textTransform === "capitalize") return node.data.replace(/(^|\s)\S/g, (s) => s.toUpperCase());
        return node.data;
      }
      if (!(node instanceof Element)) return "";
      const style = getComputedStyle(node);
      const box = node.getBoundingClientRect();
      const isClipped = node !== document.body && style.overflow !== "visible" && Math.min(box.width, box.height) <= 1;
      if (style.display !== "contents" && (isClipped || !node.checkVisibility({ opacityProperty: true }))) return "";
      if (node instanceof HTMLSelectElement) return ` ${[...node.selectedOptions].map((o) => o.label).join(" ")} `;
      if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) {
        if (node.matches("[type=password], [type=checkbox], [type=radio]")) return "";
        return node.matches("[readonly], :disabled, [type=submit], [type=button], [type=reset]") ? ` ${node.value} ` : "";
      }
      let children = [...(node.shadowRoot ?? node).childNodes] as Node[];
      if (node instanceof HTMLSlotElement) children = node.assignedNodes({ flatten: true });
      if (node.matches("details:not([open])")) children = children.filter((child) => child.nodeName === "SUMMARY");
      const text = children
        .map((child) => (child instanceof Text ? read(child, style, asDrawn).replace(/\s+/g, " ") : read(child, style, asDrawn)))
        .join("");
      return /^(inline|contents)/.test(style.display) && node.nodeName !== "BR" ? text : `\n${text}\n`;
    };
    return roots.flatMap((root) => [false, true].map((asDrawn) => read(root, getComputedStyle(root), asDrawn)));
  };
  // A navigation can cut a look short, and then the next document is the one to read.
  const look = (part: Locator) => part.evaluateAll(readAll).catch(() => sleep(100).then(() => part.evaluateAll(readAll)));
  const texts = await look("page" in scope ? scope : scope.locator("body"));
  for (const frame of "page" in scope ? [] : scope.frames().slice(1)) {
    const isSeen = await frame.frameElement().then((owner) => owner.isVisible()).catch(() => false);
    if (isSeen && frame.url()) texts.push(...(await look(frame.locator("body")).catch(() => [])));
  }
  return texts;
}

/** What a field holds. For a `<select>`, the value and the label of what is chosen. */
function valuesOf(target: Locator) {
  return target.evaluate((element: HTMLInputElement | HTMLSelectElement) => {
    if (element instanceof HTMLSelectElement) return [...element.selectedOptions].flatMap((o) => [o.value, o.label]);
    const told = [element.ariaValueNow, element.ariaValueText].filter(Boolean);
    return element.matches("input, textarea, output") ? [element.value] : told.length ? told : [element.innerText.trim()];
  });
}

/** Whether an element fits a CSS selector. */
function fits(target: Locator, selector: string) {
  return target.evaluate((element, selector) => element.matches(selector), selector);
}

/** Tests an address for a path, in which `*` is anything. It is not looked for in the query. */
function hasPath(wanted: string) {
  const [, path, rest] = /^([^?#]*)(.*)$/s.exec(wanted)!;
  const end = /\d$/.test(wanted) ? "(?!\\d)" : "";
  const pattern = new RegExp(`^[^?]*${wildcards(path, "[^?]*")}${wildcards(rest)}${end}`);
  const signIn = /\/(log|sign)[-_]?in\b/i;
  const turnedAway = (url: URL) =>
    signIn.test(url.pathname.split(wanted.replace(/\/$/, "")).slice(1).join("")) &&
    !signIn.test(wanted) &&
    spellings(url.search).some((s) => s.includes(wanted));
  return (url: URL) =>
    !turnedAway(url) && [url.pathname + url.search + url.hash, url.hash].flatMap(spellings).some((s) => pattern.test(s));
}

/** Tests an address for some text, in which `*` is anything. */
function hasPart(wanted: string) {
  return (url: URL) => spellings(url.href).some((spelling) => new RegExp(wildcards(wanted)).test(spelling));
}

/** Whether this is the app's root, whatever the query. */
function isHome(url: URL) {
  return (url.origin + url.pathname).replace(/\/$/, "") === appUrl("/").replace(/\/$/, "");
}

/** The page itself was answered with this status, which then counts as meant. */
async function expectStatus(page: Page, status: number, options: { timeout?: number } = {}) {
  await expect.poll(() => current.documents.get(page)?.status(), options).toBe(status);
  current.excused.add(current.documents.get(page)!.request());
}

/** The downloads from now on. */
function recordDownloads(page: Page) {
  const downloads: Download[] = [];
  const record = (tab: Page) => tab.on("download", (download) => downloads.push(download));
  record(page);
  page.context().on("page", record);
  return downloads;
}

/** One of the downloads has this in its name, in which `*` is anything, and this in its text. */
async function expectDownload(downloads: Download[], wanted: { name?: string; contains?: string; timeout?: number }) {
  const name = new RegExp(wildcards(wanted.name ?? ""));
  const names = () => downloads.map((download) => download.suggestedFilename());
  await expect.poll(names, { timeout: wanted.timeout }).toContainEqual(expect.stringMatching(name));
  const file = await downloads.find((download) => name.test(download.suggestedFilename()))!.path();
  if (wanted.contains) expectBody(readFileSync(file, "utf8"), wanted.contains);
}

/** Playwright takes a download for a navigation that failed. */
function unlessDownload(error: Error) {
  if (!/Download is starting|ERR_ABORTED/.test(error.message)) throw error;
}

/** The requests from now on. */
function recordRequests(page: Page) {
  const requests: Request[] = [];
  page.context().on("request", (request) => requests.push(request));
  return requests;
}

/** One of the requests is like this. */
async function expectRequest(
  requests: Request[],
  path: string,
  wanted: { method?: string; status?: number; body?: string; json?: unknown; timeout?: number } = {},
) {
  const check = async (request: Request) => {
    if (wanted.body) expectBody(request.postData() ?? "", wanted.body);
    if ("json" in wanted) expectJson(request.postData() ?? "", wanted.json);
    if (wanted.status) expect((await request.response())?.status()).toBe(wanted.status);
    if (wanted.status) current.excused.add(request);
  };
  await expect(async () => {
    const made = requests.filter((r) => r.method() === (wanted.method ?? r.method()) && fitsGlob(appUrl(path), r.url(), true));
    expect(made.length, `requests to ${path}`).toBeGreaterThan(0);
    await Promise.any(made.map(check)).catch((failure) => Promise.reject(failure.errors.at(-1)));
  }).toPass({ timeout: wanted.timeout ?? STEP_TIMEOUT });
}

/** Answers, fails or delays the pages' requests. Unless it is optional, the test fails if none matches. */
async function mock(
  path: string,
  how: { method?: string; status?: number; body?: string; json?: unknown; fail?: boolean; delay?: number; optional?: boolean },
) {
  let hits = 0;
  const pattern = appUrl(path);
  for (const [context, { pending }] of current.contexts) {
    await context.route(
      (url) => fitsGlob(pattern, url.href),
      async (route, request) => {
        if (how.method && how.method !== request.method()) return route.fallback();
        hits++;
        pending.delete(request);
        await sleep(how.delay ?? 0);
        if (!how.fail && !how.status) return route.continue();
        current.excused.add(request);
        return how.fail ? route.abort() : route.fulfill({ status: how.status, body: how.body, json: how.json });
      },
    );
  }
  if (!how.optional) current.lastChecks.push(() => expect(hits, `requests to the mock of ${path}`).toBeGreaterThan(0));
}

/** Calls the app with the page's cookies. Only the redirects with these statuses are followed. */
async function send(page: Page, url: string, options: Parameters<Page["request"]["fetch"]>[1] = {}, follow = [301, 308]) {
  for (let hops = 0; hops < 20; hops++) {
    const response = await page.request.fetch(url, { ...options, maxRedirects: 0 });
    const { location } = response.headers();
    if (!location || !follow.includes(response.status())) return response;
    const next = new URL(location, response.url());
    if (next.origin !== new URL(response.url()).origin) options = { ...options, headers: {} };
    if (response.status() === 301 && options.method === "POST") options = { headers: options.headers, timeout: options.timeout };
    url = next.href;
  }
  throw new Error(`Too many redirects, the last to ${url}`);
}

/** A body holds this text. In JSON, layout and escapes do not count. */
function expectBody(body: string, text: string) {
  const compact = (json: string) =>
    json.replace(/"(?:[^"\\]|\\.)*"|\s+/g, (token) => (token.trim() ? `"${JSON.parse(token)}"` : ""));
  try {
    JSON.parse(body);
    if (compact(body).includes(text) || (/["{[]/.test(text) && compact(body).includes(compact(text)))) return;
  } catch {
    // It is not JSON, so it must hold the text as written.
  }
  expect(body).toContain(text);
}

/** A JSON body has at least this. A list may have more items, in any order, but `[]` means empty. */
function expectJson(body: string, subset: unknown) {
  const has = (actual: any, wanted: any): boolean => {
    if (wanted === null || typeof wanted !== "object") return actual === wanted;
    if (actual === null || typeof actual !== "object" || Array.isArray(actual) !== Array.isArray(wanted)) return false;
    if (!Array.isArray(wanted)) return Object.keys(wanted).every((key) => has(actual[key], wanted[key]));
    const [first, ...rest] = wanted;
    const without = (index: number) => actual.filter((_: unknown, i: number) => i !== index);
    if (!wanted.length) return !actual.length;
    return actual.some((item: unknown, i: number) => has(item, first) && (!rest.length || has(without(i), rest)));
  };
  if (!has(JSON.parse(body), subset)) expect(JSON.parse(body)).toEqual(subset); // For its account of the difference.
}

/** Runs a shell command. It ends when its own process does, whatever that leaves running. */
async function shell(command: string, options: { env?: Record<string, string>; stdin?: string; timeout?: number } = {}) {
  const child = spawn(command, { shell: true, env: { ...process.env, ...options.env }, timeout: options.timeout ?? 30_000 });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
  child.stdin.on("error", () => {}).end(options.stdin); // It need not read its input.
  const closed = new Promise((resolve) => child.on("close", resolve));
  const [exit] = await once(child, "exit");
  await Promise.race([closed, sleep(500)]);
  return { exit: child.killed ? "timed out" : exit, output: stripVTControlCharacters(output).replaceAll("\r\n", "\n") };
}

/** A field's value, or an element's text. */
function contentOf(target: Locator) {
  return target.evaluate((element: HTMLInputElement) =>
    element.matches("input, textarea, select") ? element.value : element.innerText.replace(/\s+/g, " ").trim(),
  );
}

/** The value of one of the page's cookies. */
async function cookie(page: Page, name: string) {
  return (await page.context().cookies()).findLast((cookie) => cookie.name === name)?.value;
}

/** The value at a path such as `items.0.id`, as text. */
function jsonAt(body: string, path: string) {
  const keys = path.replace(/^\$/, "").match(/[^.[\]]+/g) ?? [];
  const value = keys.reduce((at, key) => (Array.isArray(at) ? at.at(parseInt(key)) : at?.[key]), JSON.parse(body));
  return typeof value === "string" || value == null ? value : JSON.stringify(value);
}

/** A value for later steps: the pattern's first group, or all that it matches. It must not be empty. */
function keep(text: string | null | undefined, pattern = /.*/s) {
  const match = pattern.exec(text ?? "");
  const value = match?.[match.length > 1 ? 1 : 0];
  if (!value) throw new Error(`There is nothing to capture with ${pattern}`);
  return value;
}

/** The same, of something on the page that may take a moment to come. */
async function keepWhenThere(read: () => Promise<string | null> | string, pattern?: RegExp, timeout = STEP_TIMEOUT) {
  let value = "";
  await expect(async () => (value = keep(await read(), pattern))).toPass({ timeout });
  return value;
}

/** An environment variable. An empty one would satisfy any check. */
function env(name: string) {
  const value = process.env[name];
  if (!value?.trim()) throw new Error(`Set the environment variable ${name}.`);
  return value;
}

/** The address of a path of the app. A whole URL or glob stands as it is. */
function appUrl(path: string) {
  if (/^(https?:\/\/|\*\*)/i.test(path)) return path;
  const base = new URL(test.info().project.use.baseURL!);
  return `${base.origin}${base.pathname.replace(/\/$/, "")}/${path.replace(/^\//, "")}`;
}

/** Whether a whole address fits a glob: `*` stays within a segment, though it takes in a query, and `**` does not. */
function fitsGlob(glob: string, url: string, anyQuery = false) {
  const [, path, query] = /^([^?]*)(.*)$/s.exec(glob)!;
  const start = path.split(/\*{2,}/).map((part) => wildcards(part, "[^/?]*")).join(".*");
  const end = query ? wildcards(query) : anyQuery || /\*[^/]*$/.test(path) ? "(\\?.*)?" : "";
  return spellings(url.split("#")[0]).some((spelling) => new RegExp(`^${start}${end}$`).test(spelling));
}

/** An address as it is sent, and as a person would write it. */
function spellings(url: string) {
  return [url, unescape(url), unescape(url.replace(/\?.*/, (query) => query.replaceAll("+", " ")))];
}

/** The source of a regular expression for text in which `*` is a wildcard. */
function wildcards(text: string, any = ".*") {
  return text.split(/\*+/).map(escaped).join(any);
}

/** Finds these words, but not inside a longer number: "2 unread" is not in "12 unread", though 10 is in 10.00. */
function phrase(words: string) {
  const before = /^\d/.test(words) ? /(?<![1-9]0*|\d[.,]0*)/.source : "";
  const after = /\d$/.test(words) ? /(?!\d|[.,](?!(?:00?|0{4,})(?![.,]?\d))\d)/.source : "";
  return new RegExp(before + escaped(words) + after);
}

/** The source of a regular expression for just this text. */
function escaped(text: string) {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

/** The text with each run of white space as one space. */
function squeeze(text: string) {
  return text.replace(/\s+/g, " ").trim();
}
