import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import type { SessionDetail } from '../../src/model/api';
import { launchBrowser, openPanel, type PanelOptions } from '../support/browser';
import { Chat, type ChatOptions } from '../support/chat';
import { type DemoEngine, startOnDemoWeek } from '../support/demo';
import { startTestEngine, type TestEngine } from '../support/engine';
import { type ModelServer, startModelServer } from '../support/model-server';

/** Long enough for a busy machine, and short enough that the test still says what it missed. */
const PATIENCE_MS = 30_000;

export function poll<T>(ask: () => T | Promise<T>) {
  return expect.poll(ask, { timeout: PATIENCE_MS, interval: 25 });
}

export function textOf(locator: Locator) {
  return poll(async () => (await locator.innerText()).replace(/\s+/g, ' '));
}

/** Whether it can be seen, past every scroller around it. */
export function isInView(locator: Locator): Promise<boolean> {
  return locator.evaluate((element) => {
    const { x, y, width, height } = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

/** The parts of the app, as tests name them. */
function partsOf(page: Page) {
  const tree = page.getByRole('treegrid', { name: 'Trace' });
  const button = (name: string | RegExp) => page.getByRole('button', { name });
  return {
    tree,
    scroller: page.locator('tp-trace-tree'),
    selectedRow: tree.locator('[aria-selected="true"]'),
    totals: page.getByRole('group', { name: 'Totals' }),
    details: page.getByRole('complementary', { name: 'Details' }),
    messages: page.locator('tp-conversation'),
    filter: page.locator('tp-filter-box input'),
    rows: (kind: string) => tree.locator(`[data-kind="${kind}"]`),
    rowCount: async () => Number(await tree.getAttribute('aria-rowcount')) - 1,
    button,
    press: (name: string | RegExp) => button(name).first().click(),
    showTab: (name: string) => page.getByRole('tab', { name, exact: true }).last().click(),
  };
}

/** One browser and one engine for a file. A page error or a remote load fails the test that met it. */
class PanelSuite<Engine extends TestEngine> {
  engine!: Engine;
  private browser!: Browser;

  constructor(start: () => Promise<Engine>) {
    beforeAll(async () => {
      [this.engine, this.browser] = await Promise.all([start(), launchBrowser()]);
    });
    afterAll(async () => {
      await this.browser?.close();
      await this.engine?.stop();
    });
  }

  async open(options: PanelOptions = {}, engine: TestEngine = this.engine) {
    const panel = await openPanel(this.browser, engine, options);
    panel.page.setDefaultTimeout(PATIENCE_MS);
    onTestFinished(async () => {
      await panel.close();
      expect(panel.problems).toEqual([]);
    });
    return { ...panel, ...partsOf(panel.page) };
  }

  async openSession(sessionId: string, place: object = {}, options: PanelOptions = {}) {
    const app = await this.open({ ...options, place: { view: 'session', sessionId, ...place } });
    await app.page.getByRole('tabpanel').waitFor();
    return app;
  }

  detail(sessionId: string): Promise<SessionDetail> {
    return this.engine.api(`/api/sessions/${sessionId}`);
  }
}

export type App = Awaited<ReturnType<PanelSuite<TestEngine>['open']>>;

export class DemoSuite extends PanelSuite<DemoEngine> {
  constructor() {
    super(startOnDemoWeek);
  }

  /** The id of the session whose title starts so. */
  idOf(title: string): string {
    return this.engine.sessions.find((session) => session.title.startsWith(title))!.id;
  }
}

/** For traffic that the test makes itself, against the scripted model. */
export class ScriptedSuite extends PanelSuite<TestEngine> {
  model!: ModelServer;

  constructor() {
    super(async () => {
      this.model = await startModelServer();
      return startTestEngine({ upstream: this.model.url });
    });
    afterAll(() => this.model.close());
  }

  chat(name: string, options?: ChatOptions): Chat {
    return new Chat(this.engine, this.model, name, options);
  }

  /** Sends a request as it stands, and settles once the reply has ended. */
  async send(body: object, headers: Record<string, string>, path = '/v1/messages') {
    const init = { method: 'POST', headers, body: JSON.stringify(body) };
    await (await fetch(this.engine.baseUrl('anthropic') + path, init)).text();
  }
}
