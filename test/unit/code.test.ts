import { renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { blame } from '../../src/code/blame';
import { netDiff, sessionChanges } from '../../src/code/changes';
import { rangeCost } from '../../src/code/cost';
import { sessionFates } from '../../src/code/fates';
import { lineCountsOf } from '../../src/code/prints';
import { summaryOf } from '../../src/code/summary';
import { breakdown } from '../../src/history/analytics/breakdown';
import { CALLS } from '../../src/history/analytics/measures';
import { sql } from '../../src/history/index/database';
import { sessions } from '../../src/history/index/schema';
import type { RangeQuery, Work } from '../../src/model/code';
import { DAY } from '../../src/model/units';
import { checkoutOf, pastCheckoutOf } from '../../src/util/checkouts';
import { Coder, type CoderName } from '../support/code/coder';
import { Repository } from '../support/code/repository';
import { temporaryDirectory } from '../support/environment';
import { openHistory } from '../support/store/history';

const CART = `import { prices } from './prices';

export function total(items) {
  let sum = 0;
  for (const item of items) sum += prices[item.name] * item.count;
  return sum;
}
`;
const TAX = `export function withTax(amount, region) {
  const rate = lookUpRate(region, { fallback: 'standard', rounding: 'half-even' });
  if (rate < 0) throw new RangeError('A rate is never negative');
  return amount * (1 + rate);
}
`;
const COUPON = `export function withCoupon(amount, coupon) {
  if (coupon.expiresAt < Date.now()) return amount;
  return Math.max(0, amount - coupon.value);
}
`;
const TOTAL = 'export function total(items) {\n';
const { signal } = new AbortController();

/** A repository on the branch `feature`, and the history of the agents that work in it. */
function shop() {
  const repository = Repository.create({ 'cart.js': CART }, { now: Date.now() - DAY });
  repository.git('switch', '--create', 'feature');
  const coders: Coder[] = [];
  function hire(name: CoderName = 'claude', where = repository): Coder {
    coders.push(new Coder(name, where, `coder ${coders.length}`));
    return coders.at(-1)!;
  }
  async function open() {
    const dataDir = temporaryDirectory();
    for (const coder of coders) coder.store(dataDir);
    const store = await openHistory(dataDir);
    const { history } = store;
    const all = sessions.select(history.db, sql`ORDER BY startedAt`);
    /** A character for each line: the first of its prompt, or a dot. */
    async function authors(name: string, text = repository.read(name)): Promise<string> {
      const { lines, lineCount } = await blame(history, { path: repository.pathOf(name), text });
      const promptAt = (at: number) => lines.find(({ line }) => line === at + 1)?.prompt[0] ?? '.';
      return Array.from({ length: lineCount }, (_, at) => promptAt(at)).join('');
    }
    const cost = (query: Partial<RangeQuery> = {}) =>
      rangeCost(history.db, { folder: repository.folder, ...query }, signal);
    return { store, history, all, authors, cost };
  }
  return { repository, hire, open };
}

function addAbove(coder: Coder, code: string): () => void {
  return () => {
    coder.read('cart.js');
    coder.edit('cart.js', TOTAL, `${code}\n${TOTAL}`);
  };
}

const promptsOf = ({ turns }: Work) => turns.map(({ prompt }) => prompt);

describe('blame', () => {
  test('follows lines through what people and formatters do to them', async () => {
    const { repository, hire, open } = shop();
    const coder = hire();
    coder.turn('Tax', addAbove(coder, TAX)).turn('Coupon', addAbove(coder, COUPON));
    const { authors, history } = await open();
    const text = repository.read('cart.js');

    expect(await authors('cart.js')).toBe('..TTTTTTCCCCC.....');
    expect(await authors('cart.js', `\ufeff// Mine\n${text}`.replaceAll('\n', '\r\n'))).toBe(
      '...TTTTTTCCCCC.....',
    );
    expect(await authors('cart.js', text.replace('rate < 0', 'rate <= 0'))).toBe(
      '..TT.TTTCCCCC.....',
    );
    expect(await authors('cart.js', text.replace('(1 + rate);', '(1 + rate); // Mine'))).toBe(
      '..TTT.TTCCCCC.....',
    );
    const wrapped = text
      .replace('lookUpRate(region, ', 'lookUpRate(\n\tregion,\n\t')
      .replace("even' });", "even' },\n);");
    expect(await authors('cart.js', wrapped.replaceAll("'", '"'))).toBe('..TTTTTTTTTCCCCC.....');
    expect(await authors('cart.js', `${COUPON}${CART}${TAX}`)).toBe('CCCC.......TTTTT');
    expect(await authors('cart.js', `${text}${COUPON}`)).toBe('..TTTTTTCCCCC.........');
    expect(await authors('cart.js', `function mine() {\n}\n${CART}`)).toBe('.........');

    repository.write('copy.js', TAX);
    expect(await authors('copy.js')).toBe('.....');
    repository.write('cart.js', text.replace(TAX, ''));
    expect(await authors('copy.js')).toBe('TTTTT');
    renameSync(repository.pathOf('cart.js'), repository.pathOf('basket.js'));
    expect(await authors('basket.js')).toBe('...CCCCC.....');

    const line = { path: repository.pathOf('cart.js'), text, from: 9, to: 9, reasoning: true };
    expect((await blame(history, line)).edits).toMatchObject([
      {
        prompt: 'Coupon',
        client: 'Claude Code',
        model: 'claude-sonnet-4-6',
        branch: 'feature',
        turn: { callCount: 3 },
        reasoning: expect.stringContaining('Next comes Edit.'),
      },
    ]);
  });

  test('gives a line to the last edit that changed it, and a rewritten file only its new lines', async () => {
    const { repository, hire, open } = shop();
    const coder = hire();
    coder.turn('Tax', addAbove(coder, TAX));
    coder.turn('Rename', () => coder.edit('cart.js', 'sum', 'subtotal', { all: true }));
    coder.turn('Whole', () => coder.write('cart.js', `${repository.read('cart.js')}\n${COUPON}`));
    const unread = hire('gemini');
    unread.turn('Part', () => unread.edit('cart.js', 'standard', 'reduced'));

    expect(await (await open()).authors('cart.js')).toBe('..TPTTTT.RRR.WWWWW');
  });

  test.each([
    ['claude', '<tool_use_error>String to replace not found in file.</tool_use_error>'],
    ['claude', "The user doesn't want to proceed with this tool use. The tool use was rejected."],
    ['opencode', 'Could not find oldString in the file.'],
    ['codex', 'apply_patch verification failed'],
  ] as const)('gives nothing to an edit of %s that ended in: %s', async (name, fails) => {
    const { hire, open } = shop();
    const coder = hire(name);
    coder.turn('Tax', () => coder.edit('cart.js', TOTAL, TAX + TOTAL, { fails }));

    expect(await (await open()).authors('cart.js', TAX + CART)).toBe('............');
  });

  test.each([
    'apply_patch verification failed: Failed to find expected lines in cart.js',
    'patch rejected: writing outside of the project',
    `{"output":"${'Failed to write. '.repeat(40)}","metadata":{"exit_code":1,"duration_seconds":0.0}}`,
  ])("gives nothing to Codex's own patch tool after: %s", async (result) => {
    const { hire, open } = shop();
    const coder = hire('codex');
    const input = `*** Begin Patch\n*** Add File: tax.js\n${TAX.replace(/^(?=.)/gm, '+')}*** End Patch`;
    coder.turn('Tax', () => coder.use({ name: 'apply_patch', input }, result));

    expect(await (await open()).authors('tax.js', TAX)).toBe('.....');
  });

  test("leaves a person's lines theirs in a file that was read in parts or by cat, and written whole", async () => {
    const { repository, hire, open } = shop();
    const coder = hire();
    repository.write('tax.js', TAX);
    coder.turn('Parts', () => {
      coder.read('cart.js', { offset: 4, limit: 4 });
      coder.read('cart.js', { offset: 1, limit: 3 });
      coder.write('cart.js', `${CART}export const nothing = total(noItems);\n`);
    });
    coder.turn('Shell', () => {
      coder.use({ name: 'Bash', input: { command: 'cat tax.js' } }, TAX.trimEnd());
      coder.write('tax.js', `${TAX}export const noTax = withTax(0, nowhere);\n`);
    });
    const { authors } = await open();

    expect(await authors('cart.js')).toBe('.......P');
    expect(await authors('tax.js')).toBe('.....S');
  });

  test('gives nothing to a rewound turn, or to a session that was deleted', async () => {
    const { hire, open } = shop();
    const coder = hire();
    coder.turn('Look').rewound('Tax', addAbove(coder, TAX)).turn('Coupon', addAbove(coder, COUPON));
    const { authors, store, all } = await open();
    expect(await authors('cart.js')).toBe('........CCCCC.....');

    await store.edits.deleteChosen(() => [all[0].id]);
    expect(store.history.db.number(sql`SELECT count(*) FROM edits`)).toBe(0);
  });
});

test.each([
  [{ file_path: 'a.js', old_string: 'a\nb\nc', new_string: 'a\n  b\nc\nd' }, [2, 1]],
  [{ file_path: 'a.js', content: 'a\r\nb\r\n' }, [2, 0]],
  [{ input: '*** Begin Patch\n*** Update File: a.js\n@@\n a\n-b\n+c\n*** End Patch' }, [1, 1]],
  [{ file_path: 'a.js', old_string: 'a', new_string: 'b', replace_all: true }, undefined],
  [{ input: '*** Begin Patch\n*** Delete File: a.js\n*** End Patch' }, undefined],
])('the edit %j adds and removes %j lines', (input, expected) => {
  const counts = lineCountsOf({ type: 'tool-use', id: 'a', name: 'Edit', input, runBy: 'client' });
  expect(counts && [counts.added, counts.removed]).toEqual(expected);
});

describe('the cost of a range', () => {
  test('counts each turn once, with the commit that holds it or that it led up to', async () => {
    const { repository, hire, open } = shop();
    const coder = hire();
    coder
      .turn('Plan')
      .turn('Draft', () => coder.write('tax.js', 'export const flatRate = guessRate();\n'));
    coder.turn('Both', () => {
      coder.write('tax.js', TAX);
      coder.write('coupon.js', COUPON);
    });
    repository.commit('Tax', 'tax.js');
    renameSync(repository.pathOf('coupon.js'), repository.pathOf('discount.js'));
    repository.commit('Coupon');
    coder.turn('Remove', () => coder.edit('cart.js', "import { prices } from './prices';\n", ''));
    repository.commit('Import');
    coder
      .turn('More', () => coder.write('ship.js', 'export const shipping = flatFee(zone);\n'))
      .turn('Thanks');
    const { cost, all } = await open();

    const whole = await cost();
    expect(whole).toMatchObject({ range: 'main..HEAD', branch: 'feature' });
    expect(
      whole.commits.map((commit) => [commit.subject, promptsOf(commit), commit.sharedTurnCount]),
    ).toEqual([
      ['Tax', ['Plan', 'Draft', 'Both'], 0],
      ['Coupon', [], 1],
      ['Import', ['Remove'], 0],
    ]);
    expect(promptsOf(whole.uncommitted)).toEqual(['More', 'Thanks']);
    expect(whole.costUsd! + whole.uncommitted.costUsd!).toBeCloseTo(all[0].costUsd!, 9);
    const halves = [await cost({ range: 'main..HEAD~2' }), await cost({ range: 'HEAD~2..HEAD' })];
    expect(halves[0].costUsd! + halves[1].costUsd!).toBeCloseTo(whole.costUsd!, 9);

    expect(summaryOf(whole, false)).not.toContain('Plan');
    expect(summaryOf(whole, true)).toMatch(/^- Plan \(\$0\.\d+\)$/m);

    repository.git('reset', '--soft', 'main');
    repository.git('commit', '--message', 'Squashed');
    expect((await cost()).commits.map(promptsOf)).toEqual([['Plan', 'Draft', 'Both', 'Remove']]);
  });

  test('splits a session between branches, and follows work that was committed on another', async () => {
    const { repository, hire, open } = shop();
    repository.git('switch', 'main');
    const coder = hire('codex');
    coder.turn('Tax', addAbove(coder, TAX));
    repository.git('switch', 'feature');
    repository.commit('Tax');
    coder.turn('Thanks');
    const { cost, all, history } = await open();

    expect(all[0].branches).toEqual(['main', 'feature']);
    const { groups } = breakdown(history.db, CALLS, { by: 'branch', timeZone: 'UTC', limit: 9 });
    expect(Object.fromEntries(groups.map(({ key, callCount }) => [key, callCount]))).toEqual({
      main: 2,
      feature: 1,
    });
    expect((await cost()).commits.map(promptsOf)).toEqual([['Tax']]);
    expect(await cost({ branch: 'main' })).toMatchObject({
      costUsd: null,
      uncommitted: { turns: [] },
    });
  });

  test('still knows the work of a worktree that was deleted', async () => {
    const { repository, hire, open } = shop();
    const worktree = repository.addWorktree('side');
    const coder = hire('claude', worktree);
    coder.turn('Tax', addAbove(coder, TAX));
    worktree.commit('Tax');
    coder.turn('Coupon', addAbove(coder, COUPON));
    repository.git('worktree', 'remove', '--force', worktree.folder);
    repository.git('merge', 'side');
    const { cost, authors, all, history } = await open();

    expect(all[0]).toMatchObject({
      repository: repository.folder,
      worktrees: [worktree.folder],
      branches: ['side'],
    });
    expect(await authors('cart.js')).toBe('..TTTTTT.....');
    expect((await cost()).commits.map(promptsOf)).toEqual([['Tax']]);
    expect(await sessionFates(history, all[0].id, signal)).toEqual({
      files: { [worktree.pathOf('cart.js')]: { committed: 6, uncommitted: 0, gone: 5 } },
      notes: [expect.stringContaining('worktree was deleted')],
    });
    await expect(cost({ folder: worktree.folder })).rejects.toThrow('no longer exists');
  });

  test('finds the commits of edits that leave no line of their own', async () => {
    const { repository, hire, open } = shop();
    repository.write('.gitattributes', '*.sql -diff\n');
    const coder = hire();
    const commit = (prompt: string, work: () => void) => {
      coder.turn(prompt, work);
      repository.commit(prompt);
    };
    commit('Brackets', () => coder.edit('cart.js', '  return sum;', '  return (sum);'));
    commit('Rename', () => coder.edit('cart.js', 'sum', 'subtotal', { all: true }));
    commit('Binary', () => coder.write('tax.sql', TAX));
    commit('Notebook', () => {
      const input = { notebook_path: repository.pathOf('a.ipynb'), new_source: COUPON };
      coder.use({ name: 'NotebookEdit', input });
      repository.write('a.ipynb', JSON.stringify({ cells: [{ source: COUPON }] }, null, 1));
    });
    commit('Again', () => coder.write('tax.sql', TAX + COUPON));
    const { cost, history, all } = await open();

    const { commits, uncommitted } = await cost();
    expect(commits).toHaveLength(5);
    for (const each of commits) {
      expect([promptsOf(each), each.sharedTurnCount]).toEqual([[each.subject], 0]);
    }
    expect(uncommitted.turns).toEqual([]);
    const { files } = await sessionFates(history, all[0].id, signal);
    expect(files).toMatchObject({
      [repository.pathOf('tax.sql')]: { committed: 9, uncommitted: 0, gone: 0 },
      [repository.pathOf('a.ipynb')]: { committed: 4, uncommitted: 0, gone: 0 },
    });
  });

  test('counts a turn that was split between two branches on one of them, and a copy on both', async () => {
    const { repository, hire, open } = shop();
    const coder = hire();
    coder.turn('Both', () => {
      coder.write('tax.js', TAX);
      coder.write('coupon.js', COUPON);
    });
    repository.commit('Coupon', 'coupon.js');
    repository.git('switch', '--create', 'tax', 'main');
    repository.commit('Tax');
    repository.git('switch', '--create', 'copy', 'main');
    repository.git('cherry-pick', '-x', 'tax');
    const { cost } = await open();

    expect((await cost({ branch: 'tax' })).commits.map(promptsOf)).toEqual([['Both']]);
    expect((await cost({ branch: 'copy' })).commits.map(promptsOf)).toEqual([['Both']]);
    expect(await cost({ branch: 'feature' })).toMatchObject({
      commits: [{ turns: [], sharedTurnCount: 1 }],
      uncommitted: { turns: [] },
    });
  });

  test('counts a resolved conflict in its merge, and still knows a branch once it is merged', async () => {
    const { repository, hire, open } = shop();
    const coder = hire();
    coder.turn('Round', () => coder.edit('cart.js', '  return sum;', '  return round(sum);'));
    repository.commit('Round');
    repository.git('switch', 'main');
    repository.write('cart.js', CART.replace('return sum', 'return floor(sum)'));
    repository.commit('Floor');
    repository.git('switch', 'feature');
    expect(() => repository.git('merge', 'main')).toThrow();
    const resolver = hire();
    const [conflict] = /<<<<<<<[^]*>>>>>>> main\n/.exec(repository.read('cart.js'))!;
    resolver.turn('Resolve', () =>
      resolver.edit('cart.js', conflict, '  return round(floor(sum));\n'),
    );
    repository.commit('Merge main');
    repository.git('switch', 'main');
    repository.git('merge', '--no-ff', 'feature');
    repository.commit('Later');
    repository.git('switch', 'feature');
    const { cost, history, all } = await open();

    const { commits, uncommitted, notes } = await cost();
    expect(commits.map((each) => [each.subject, ...promptsOf(each)])).toEqual([
      ['Round', 'Round'],
      ['Merge main', 'Resolve'],
    ]);
    expect(uncommitted.turns).toEqual([]);
    expect(notes[0]).toContain('merged into main');
    expect(Object.values((await sessionFates(history, all[1].id, signal)).files)).toEqual([
      { committed: 1, uncommitted: 0, gone: 0 },
    ]);

    repository.git('switch', '--create', 'fresh', 'main~1');
    expect(await cost()).toMatchObject({ range: 'main..HEAD', commits: [] });
  });

  test('starts from develop, and says when it finds no base', async () => {
    const { repository, open } = shop();
    const { cost } = await open();
    repository.commit('Work');

    repository.git('branch', '--move', 'main', 'develop');
    expect(await cost()).toMatchObject({ range: 'develop..HEAD', commits: [{ subject: 'Work' }] });
    repository.git('branch', '--move', 'develop', 'stable');
    expect((await cost()).notes[0]).toContain('whole history is counted');
  });

  test('follows a repository that was moved, and no other project that is gone', async () => {
    const { repository, hire, open } = shop();
    const stranger = Repository.create({ 'cart.js': CART }, repository.clock);
    const [coder, other] = [hire(), hire('claude', stranger)];
    coder.turn('Tax', addAbove(coder, TAX));
    other.turn('Other', () => other.write('cart.js', `${COUPON}${TAX.split('\n')[1]}\n`));
    repository.commit('Tax');
    const { cost, history } = await open();
    const folder = path.join(temporaryDirectory(), 'moved');
    renameSync(repository.folder, folder);
    rmSync(stranger.folder, { recursive: true });

    expect((await cost({ folder })).commits.map(promptsOf)).toEqual([['Tax']]);
    const { edits } = await blame(history, {
      path: path.join(folder, 'cart.js'),
      text: TAX + COUPON,
    });
    expect(edits.map(({ prompt }) => prompt)).toEqual(['Tax']);
  });

  test('says what it cannot see', async () => {
    const { repository, hire, open } = shop();
    const coder = hire();
    coder.turn('Tax', addAbove(coder, TAX));
    repository.commit('Tax');
    const { cost, authors } = await open();
    const clone = path.join(temporaryDirectory(), 'clone');
    repository.git('clone', '--depth=1', `file://${repository.folder}`, clone);
    const empty = new Repository(temporaryDirectory());
    empty.git('init');

    expect(await cost({ folder: clone })).toMatchObject({
      commits: [],
      notes: [expect.stringContaining('shallow clone'), expect.anything()],
    });
    await expect(cost({ folder: temporaryDirectory() })).rejects.toThrow(
      'is not in a git repository',
    );
    await expect(cost({ folder: empty.folder })).rejects.toThrow('no commit yet');
    for (const range of ['main..nothing', '--output=x', 'cart.js']) {
      await expect(cost({ range })).rejects.toThrow('Git knows no branch or range');
    }
    repository.git('switch', '--detach');
    const detached = await cost();
    expect(detached.commits.map(promptsOf)).toEqual([['Tax']]);
    expect(detached.notes[0]).toContain('detached HEAD');

    vi.stubEnv('PATH', '');
    await expect(cost().finally(vi.unstubAllEnvs)).rejects.toThrow('Git is not installed');
    rmSync(repository.pathOf('.git'), { recursive: true });
    expect(await authors('cart.js')).toBe('..TTTTTT.....');
  });
});

test.each(['claude', 'codex'] as const)(
  "%s's changes are net, by turn, and know what became of them",
  async (name) => {
    const { repository, hire, open } = shop();
    const coder = hire(name);
    coder.turn('Tax', addAbove(coder, TAX));
    coder.turn('Fix', () => {
      const rest = '}\n\nexport function total(items) {\n  let sum = 0;\n';
      coder.edit(
        'cart.js',
        `  return amount * (1 + rate);\n${rest}`,
        `  return round(amount * (1 + rate));\n${rest}`,
      );
    });
    repository.commit('Tax');
    coder.turn('Coupon', () => {
      coder.write('coupon.js', COUPON);
      coder.write('scratch.js', 'console.log(total(sample));\n');
    });
    rmSync(repository.pathOf('scratch.js'));
    renameSync(repository.pathOf('coupon.js'), repository.pathOf('discount.js'));
    const { history, all } = await open();

    const { files, turns } = await sessionChanges(history, all[0].id);
    const described = (list: typeof files) =>
      list.map((file) => `${file.name} ${file.change} +${file.added} -${file.removed}`);
    expect(described(files)).toEqual([
      'cart.js edited +6 -0',
      'coupon.js created +4 -0',
      'scratch.js created +1 -0',
    ]);
    expect(turns.slice(0, 2).map((turn) => [turn.prompt, ...described(turn.files)])).toEqual([
      ['Tax', 'cart.js edited +6 -0'],
      ['Fix', 'cart.js edited +1 -1'],
    ]);
    const { before, after } = await netDiff(history, all[0].id, { path: files[0].path });
    expect(CART + '\n').toContain(before);
    expect(repository.read('cart.js') + '\n').toContain(after);
    expect(Object.values((await sessionFates(history, all[0].id, signal)).files)).toEqual([
      { committed: 6, uncommitted: 0, gone: 0 },
      { committed: 0, uncommitted: 4, gone: 0 },
      { committed: 0, uncommitted: 0, gone: 1 },
    ]);
  },
);

test('lines that a later commit took out are gone, and those that it moved are not', async () => {
  const { repository, hire, open } = shop();
  const coder = hire();
  coder.turn('Both', () => {
    coder.write('tax.js', TAX);
    coder.write('coupon.js', COUPON);
  });
  repository.commit('Both');
  repository.git('rm', 'tax.js', 'coupon.js');
  repository.write('cart.js', CART + COUPON);
  repository.commit('Tidy');
  const { history, all } = await open();

  expect((await sessionFates(history, all[0].id, signal)).files).toEqual({
    [repository.pathOf('tax.js')]: { committed: 0, uncommitted: 0, gone: 5 },
    [repository.pathOf('coupon.js')]: { committed: 4, uncommitted: 0, gone: 0 },
  });
});

test("a folder's checkout is read from git's files", () => {
  const repository = Repository.create({ 'src/cart.js': CART });
  const { folder } = repository;
  const nested = repository.addWorktree('fix', path.join(folder, '.claude/worktrees/fix'));
  expect(checkoutOf(path.join(folder, 'src'))).toMatchObject({
    repository: folder,
    worktree: folder,
    branch: 'main',
  });
  expect(checkoutOf(nested.folder)).toMatchObject({
    repository: folder,
    worktree: nested.folder,
    branch: 'fix',
  });
  expect(checkoutOf(temporaryDirectory())).toBeUndefined();

  rmSync(nested.folder, { recursive: true });
  expect(pastCheckoutOf(nested.folder, 'HEAD')).toMatchObject({
    repository: folder,
    worktree: nested.folder,
    branch: null,
  });
  repository.git('switch', '--detach');
  expect(checkoutOf(folder)?.branch).toBeNull();
});
