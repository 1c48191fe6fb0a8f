import type { Workbench } from '../support/editor/workbench';

function press({ panel }: Workbench, name: string | RegExp): Promise<void> {
  return panel.getByRole('button', { name }).first().click();
}

function showTab({ panel }: Workbench, name: string): Promise<void> {
  return panel.getByRole('tab', { name }).first().click();
}

/** The call that came back from a break to an expired cache, above two nested subagents. */
async function timeline(window: Workbench): Promise<void> {
  const { panel, page } = window;
  await press(window, 'Move billing');
  await panel.locator('[data-kind="turn"]').click();
  await page.keyboard.press('End');
  const tree = panel.locator('tp-trace-tree');
  const turn = panel.locator('[data-kind="turn"]', { hasText: 'Back from a meeting' });
  while ((await turn.count()) === 0) await page.keyboard.press('PageUp');
  const index = Number(await turn.getAttribute('aria-rowindex'));
  await tree.evaluate((scroller, row) => scroller.scrollTo(0, (row - 2) * 22), index);
  await panel.locator(`[aria-rowindex="${index + 1}"]`).click();
  await panel.getByRole('separator', { name: 'Resize details' }).press('ArrowRight');
  await panel.getByRole('treegrid').focus();
  await panel.getByRole('table', { name: 'Cost arithmetic' }).waitFor();
}

async function cost(window: Workbench): Promise<void> {
  await press(window, 'Close details');
  await showTab(window, 'Cost');
}

async function spend(window: Workbench): Promise<void> {
  await press(window, 'Back');
  await showTab(window, 'Spend');
  await window.panel.getByRole('table', { name: 'Models' }).waitFor();
}

async function savings(window: Workbench): Promise<void> {
  await showTab(window, 'Savings');
}

async function conversation(window: Workbench): Promise<void> {
  await showTab(window, 'Sessions');
  await press(window, 'Fix the flaky auth test');
  await showTab(window, 'Conversation');
  const edit = window.panel.locator('.step:has(tp-diff)').first();
  await edit.evaluate((step) => {
    const scroller = step.closest('.scroll')!;
    scroller.scrollTop += step.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  });
  await window.panel
    .getByRole('button', { name: /Bash npm test failed/ })
    .nth(1)
    .dispatchEvent('click');
}

/** Each picture by its name. A scene starts where the one before it ended. */
export const SCENES = { timeline, cost, spend, savings, conversation };
