// Copied into each exported file, without this import: the fixture above the tests, and its class below them.
import { type Browser, test as base, type Dialog, expect, type Page, type Request } from "@playwright/test";

export const test = base.extend<{ monitor: Monitor }>({
  monitor: [
    async ({ browser, page }, use) => {
      const monitor = new Monitor(browser);
      monitor.watch(page);
      await use(monitor);
      await monitor.finish();
    },
    { auto: true },
  ],
});

/** Fails a test on an uncaught error, a 5xx, a 4xx page or a failed request. It also accepts dialogs. */
class Monitor {
  /** What fails nothing: a part of an error's message, a host, a pattern of a URL or path, or one request. */
  readonly allowed: (string | RegExp | Request)[] = [];
  /** Handlers for the next dialogs, in order. */
  readonly dialogs: ((dialog: Dialog) => Promise<void>)[] = [];
  private readonly faults: { message: string; request?: Request }[] = [];
  private readonly pending = new Set<Request>();
  private readonly pages: Page[] = [];
  private readonly ownPages: Page[] = [];
  private lastActivity = 0;

  constructor(private readonly browser: Browser) {}

  /** Opens a watched page in a browser context of its own. */
  async newPage(options: Parameters<Browser["newPage"]>[0]) {
    const page = await this.browser.newPage(options);
    this.ownPages.push(page);
    this.watch(page);
    return page;
  }

  watch(page: Page) {
    const context = page.context();
    const ended = (request: Request, fault: string | false) => {
      this.pending.delete(request);
      this.lastActivity = Date.now();
      if (fault) this.faults.push({ message: `${request.method()} ${request.url()} ${fault}`, request });
    };
    context.on("request", (request) => this.pending.add(request));
    context.on("response", (r) => ended(r.request(), r.status() >= 500 && `answered ${r.status()}`));
    context.on("requestfailed", (request) => {
      const reason = request.failure()?.errorText ?? "";
      ended(request, this.pending.has(request) && !/abort|cancel|_ORB|RESPONSE_CODE/i.test(reason) && reason);
    });
    context.on("weberror", (event) => this.faults.push({ message: `Uncaught ${event.error()}` }));
    context.on("dialog", (dialog) => {
      const handler = dialog.type() === "beforeunload" ? undefined : this.dialogs.shift();
      (handler?.(dialog) ?? dialog.accept(dialog.defaultValue())).catch(() => {}); // Its page may have closed.
    });
    page.on("response", (r) => {
      const isPage = r.request().isNavigationRequest() && r.request().method() === "GET" && !r.frame().parentFrame();
      if (isPage && r.status() >= 400 && r.status() < 500) ended(r.request(), `is an error page: ${r.status()}`);
    });
    this.pages.push(page);
  }

  /** Waits up to 5 s for a second with no request. Playwright's "networkidle" does so only once for each page load. */
  async networkIdle() {
    const deadline = Date.now() + 5000;
    this.lastActivity = Date.now();
    while (Date.now() < deadline && (this.pending.size > 0 || Date.now() < this.lastActivity + 1000)) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    this.pending.clear(); // Or a long poll would hold up every later wait.
  }

  /** Waits for late faults, closes the pages that `newPage` opened, and fails on what is not allowed. */
  async finish() {
    await this.networkIdle();
    const faults = this.faults.filter(({ message, request }) => !this.isAllowed(message, request));
    const tabs = this.pages.flatMap((page) => page.context().pages()).filter((tab) => !this.pages.includes(tab));
    const problems = [...faults.map((fault) => fault.message), ...tabs.map((tab) => `Tab left open: ${tab.url()}`)];
    for (const page of this.ownPages) await page.close();
    expect(problems, "faults in the app").toEqual([]);
  }

  private isAllowed(message: string, request?: Request) {
    if (!request) return this.allowed.some((entry) => typeof entry === "string" && message.includes(entry));
    const { href, host, pathname, search } = new URL(request.url());
    return this.allowed.some((entry) =>
      entry instanceof RegExp ? entry.test(href) || entry.test(pathname + search) : entry === request || entry === host,
    );
  }
}
