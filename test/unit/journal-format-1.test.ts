import { expect, it } from 'vitest';
import { journalIdOf, journalPath } from '../../src/journal/files';
import { formatProblem, storedFormatVersion } from '../../src/journal/format';
import { JournalReader } from '../../src/journal/reader';
import { FORMAT_1 } from '../support/store/fixture';

it('opens a data directory of format 1', () => {
  expect([storedFormatVersion(FORMAT_1), formatProblem(FORMAT_1)]).toEqual([1, null]);
  const reader = new JournalReader(journalPath(FORMAT_1, journalIdOf('fixture')));
  const [, second, interrupted] = reader.readMore().changed;
  expect(reader.gaps).toEqual([]);
  expect(reader.annotations).toMatchObject([{ title: 'Greetings' }, { pinned: true }]);

  expect(second).toMatchObject({
    startedAt: Date.parse('2026-12-01T09:00:05.150Z'),
    request: { url: 'https://api.anthropic.com/v1/messages', origin: { workspace: '/project' } },
    response: { status: 200, atMs: 100 },
    end: { ending: 'complete', atMs: 150 },
    gaps: [],
  });
  expect(second?.requestJson()).toMatchObject({
    system: 'Be brief. '.repeat(4000),
    messages: [{ content: 'Hello' }, { content: 'Hi' }, { content: 'Goodbye' }],
  });
  expect(second?.responseBody().toString()).toMatch(/^event: message_start.*"Bye".*message_stop/s);
  expect(second?.arrivals().map(({ atMs }) => atMs)).toEqual([100, 150]);

  expect(interrupted?.end).toBeNull();
  expect(interrupted?.requestBody()).toEqual(Buffer.of(0xf5, 0x54, 0x50, 0x4a));
});
