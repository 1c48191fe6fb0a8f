import { describe, expect, it } from 'vitest';
import { activityOf } from '../../src/clients/tools/activity';
import { readNumberedLines } from '../../src/model/numbered-lines';
import { indentedJson, withExactNumbers } from '../../src/util/exact-json';
import { highlight } from '../../webview/content/highlight';
import { terminalRuns } from '../../webview/content/terminal';

// Node 20 cannot keep a number's text. The editor and the browsers can.
describe.runIf('rawJSON' in JSON)('numbers too long for a double', () => {
  it('keep their digits in a body', () => {
    expect(indentedJson('{"id":1234567890123456789,"n":1}')).toContain(
      '"id": 1234567890123456789,',
    );
  });

  it('get their digits back in a tool’s input, also where a stream cut them in two', () => {
    const pieces = ['{"a":12345678', '90123456789,"b":1234567890123456788}'];
    const stream = pieces.map(
      (piece) => `data: ${JSON.stringify({ delta: { partial_json: piece } })}`,
    );
    const input = withExactNumbers(JSON.parse(pieces.join('')), stream.join('\n\n'));
    expect(JSON.stringify(input)).toBe(pieces.join(''));
  });
});

it.each([
  ['     9→a\n    10→\n\n<note>', 'a\n\n\n<note>', [9, 10, null, null]],
  ['<content>\n1: a\n2: 7: b\n</content>', '<content>\na\n7: b\n</content>', [null, 1, 2, null]],
  ['1\tonly', 'only', [1]],
])('takes the line numbers out of %j', (result, text, numbers) => {
  expect(readNumberedLines(result)).toEqual({ text, numbers });
});

it('leaves a table whose first column is no line number', () => {
  expect(readNumberedLines('17\tpots\n4\tpans')).toBeNull();
});

it('prints what a terminal would', () => {
  const runs = terminalRuns(
    '\x1b]0;title\x071%\r99%\r\n\x1b[1;92mok\x1b[0m \x1b[38;5;208mhot\x1b[0m',
  );
  expect(runs).toEqual([
    { text: '99%\n', style: '' },
    { text: 'ok', style: 'color:var(--ansi-bright-green);font-weight:bold' },
    { text: ' ', style: '' },
    { text: 'hot', style: 'color:rgb(255, 135, 0)' },
  ]);
});

it.each(['a.tsx', 'b.rs', 'c.php', 'bash', 'extend', 'constructor', ''])(
  'changes no character to highlight %j',
  (language) => {
    const code = 'fn <b x="1">\t`a ${b}` // é\r\n<?php echo "$a"; ?>  ';
    expect(
      highlight(code, language)
        .map(({ text }) => text)
        .join(''),
    ).toBe(code);
  },
);

it.each([
  ['shell', { command: ['bash', '-lc', 'ls | wc'] }, { commands: ['ls | wc'] }],
  ['shell', { command: ['grep', 'a b'] }, { commands: ["grep 'a b'"] }],
  ['exec', 'await tools.exec_command({ cmd: "ls" })', { commands: ['ls'] }],
  ['update_plan', { plan: [{ step: 'Go', status: 'in_progress' }] }, { tasks: [{ text: 'Go' }] }],
  ['ExitPlanMode', { plan: '1. Go' }, { markdown: '1. Go' }],
  ['Read', { file_path: 'a.ts', offset: 5 }, { kind: 'read', isFromTop: false }],
  ['SlashCommandList', { filter: 'a' }, { kind: 'other' }],
])('tells what %s does with %j', (name, input, activity) => {
  expect(activityOf(name, input)).toMatchObject(activity);
});
