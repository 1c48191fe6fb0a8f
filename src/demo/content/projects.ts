import type { Checkout } from '../../model/checkout';

export interface Task {
  prompt: string;
  title: string;
  /** What the agent found, and what it did about it, in Markdown. */
  cause: string;
  fix: string;
}

export interface Project {
  workspace: string;
  /** Where a session does its work. Without one, it is outside any repository. */
  checkout?: Checkout;
  language: 'typescript' | 'python';
  files: string[];
  nouns: string[];
  testCommand: string;
  commands: string[];
  tasks: [Task, Task, Task, Task, ...Task[]];
}

export const API_SERVER: Project = {
  workspace: '/home/dev/api-server',
  language: 'typescript',
  files: [
    ...['session', 'refresh', 'tokens', 'middleware'].map((name) => `src/auth/${name}.ts`),
    ...['invoices', 'webhooks', 'plans', 'ledger'].map((name) => `src/billing/${name}.ts`),
    ...['pool', 'migrate', 'transaction'].map((name) => `src/db/${name}.ts`),
    ...['auth', 'invoices', 'webhooks'].map((name) => `test/${name}.test.ts`),
  ],
  nouns: ['session', 'token', 'invoice', 'account', 'webhook', 'plan', 'payment', 'tenant'],
  testCommand: 'npm test',
  commands: ['npx tsc --noEmit', 'npm run lint', 'git diff --stat'],
  tasks: [
    {
      prompt: 'Fix the flaky auth test. It fails about one run in ten on CI, never on my laptop.',
      title: 'Fix the flaky auth test',
      cause: 'Two requests could both see an expired token and **refresh it twice**.',
      fix: 'Refreshes now share one promise per session, so the second caller waits for the first.',
    },
    {
      prompt:
        'Move billing from callbacks to the transaction helper. Keep the public API as it is.',
      title: 'Move billing to transactions',
      cause: 'The ledger and the invoice were written on **different connections**.',
      fix: 'Both writes now go through `withTransaction`, and roll back together.',
    },
    {
      prompt: 'Webhooks are processed twice when the provider retries. Make them idempotent.',
      title: 'Make webhooks idempotent',
      cause: 'The event id was recorded *after* the handler ran, so a slow handler ran again.',
      fix: 'The id is now claimed first, under a unique index.',
    },
    {
      prompt: 'Add cursor pagination to GET /invoices, with tests.',
      title: 'Paginate the invoice list',
      cause: 'Ordering by date alone is not stable, since many invoices share a timestamp.',
      fix: 'The cursor holds `(issued_at, id)`, and the query has an index to match.',
    },
    {
      prompt: 'Why does the pool run out of connections under load? Find the leak.',
      title: 'Find the connection leak',
      cause: 'An early return skipped `release()` whenever a tenant had no plan.',
      fix: 'The connection is now released in a `finally` block.',
    },
  ],
};

export const STOREFRONT: Project = {
  workspace: '/home/dev/storefront',
  language: 'typescript',
  files: [
    ...['cart', 'summary', 'address', 'coupons'].map((name) => `src/checkout/${name}.ts`),
    ...['search', 'filters', 'gallery'].map((name) => `src/catalog/${name}.ts`),
    ...['money', 'locale', 'cache'].map((name) => `src/lib/${name}.ts`),
    ...['checkout', 'search'].map((name) => `test/${name}.test.ts`),
  ],
  nouns: ['cart', 'product', 'coupon', 'order', 'variant', 'address', 'price', 'review'],
  testCommand: 'pnpm test',
  commands: ['pnpm typecheck', 'pnpm lint', 'pnpm build'],
  tasks: [
    {
      prompt: 'The pay button runs off the edge of the checkout page. Screenshot attached.',
      title: 'Fix the checkout button overflow',
      cause: 'The button had a fixed width, inside a column that shrinks.',
      fix: 'It now fills the column, and its label wraps.',
    },
    {
      prompt: 'Totals are off by a cent when a coupon applies to several items. Why?',
      title: 'Fix coupon rounding',
      cause: 'Each line was **rounded on its own**, and the errors added up.',
      fix: 'The discount is rounded once, and shared out by largest remainder.',
    },
    {
      prompt: '搜索“运动鞋”没有结果, but "sneakers" works. Fix search for Chinese queries.',
      title: 'Fix search in Chinese',
      cause: 'Queries were split on spaces, so `运动鞋` never matched a longer title.',
      fix: 'Titles and queries are now cut with `Intl.Segmenter`.',
    },
    {
      prompt: 'Keep the catalog filters in the URL, so that a filtered page can be shared.',
      title: 'Keep filters in the URL',
      cause: 'Filter state lived only in the component, and was lost on reload.',
      fix: 'The query string is now the one source of that state.',
    },
    {
      prompt: 'The gallery loads every image at full size. Make it lazy.',
      title: 'Load gallery images lazily',
      cause: 'All slides were rendered at once, each with its **original** file.',
      fix: 'Slides now load as they near the viewport, at the width they are shown.',
    },
  ],
};

export const PIPELINE: Project = {
  workspace: '/home/dev/data-pipeline',
  language: 'python',
  files: [
    ...['ingest', 'dedupe', 'schema', 'backfill'].map((name) => `pipeline/${name}.py`),
    ...['warehouse', 'bucket'].map((name) => `pipeline/sinks/${name}.py`),
    ...['ingest', 'dedupe'].map((name) => `tests/test_${name}.py`),
  ],
  nouns: ['batch', 'record', 'partition', 'schema', 'event', 'offset', 'table', 'shard'],
  testCommand: 'pytest -q',
  commands: ['ruff check .', 'mypy pipeline', 'git status --short'],
  tasks: [
    {
      prompt: 'The nightly job dropped an hour of events when the clocks changed. Find out how.',
      title: 'Find the missing hour of events',
      cause: 'Partitions were named in **local time**, so one hour overwrote another.',
      fix: 'Partition keys are now in UTC, and the backfill covers the lost hour.',
    },
    {
      prompt: 'Dedupe uses 9 GB on a large day. Make it stream.',
      title: 'Make dedupe stream',
      cause: 'Every record of the day was held in one dictionary.',
      fix: 'Only the keys of the current shard stay in memory.',
    },
    {
      prompt: 'Add a --dry-run flag to the backfill command.',
      title: 'Add a dry run to backfill',
      cause: 'Planning and writing were mixed in one loop.',
      fix: 'The plan is now built first, and `--dry-run` prints it and stops.',
    },
    {
      prompt: 'Reject rows that break the schema, instead of failing the whole batch.',
      title: 'Set bad rows aside',
      cause: 'One `ValidationError` ended the batch.',
      fix: 'Bad rows now go to a `rejected` table, with the reason.',
    },
  ],
};
