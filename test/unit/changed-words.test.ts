import { expect, test } from 'vitest';
import { changedWords } from '../../src/profile/changed-words';

test.each([
  [
    'Branch: main\nBe brief.',
    'Branch: fix-auth\nBe brief.',
    'After “Branch:”, “main” became “fix-auth”.',
  ],
  ['Be brief. Be kind.', 'Hello! Be brief. Be kind.', 'At the start, “Hello!” was added.'],
  ['Run the slow tests now', 'Run the tests now', 'After “Run the”, “slow” was removed.'],
  ['a 1 b 2 c d e f 3', 'a 7 b 8 c d e f 9', 'After “a”, “1 b 2” became “7 b 8”.'],
  ['今日は月曜日です', '今日は火曜日です', 'After “今日は”, “月” became “火”.'],
  ['Be brief.', 'Be  brief.\n', null],
])('%j against %j', (before, after, sentence) => {
  expect(changedWords(before, after)).toBe(sentence);
});
