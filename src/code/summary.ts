import { NONE } from '../model/analytics';
import type { RangeCost, Work } from '../model/code';
import { NO_PROMPT, shortSha } from '../model/code-text';
import { costFigure } from '../model/figures';
import { plural } from '../model/format';
import { inline } from '../transfer/export/markdown-text';

/** A range's cost as Markdown for a pull request. Of what was typed, it has only what `withPrompts` adds. */
export function summaryOf(cost: RangeCost, withPrompts: boolean): string {
  const { commits, uncommitted } = cost;
  const turns = commits.flatMap((commit) => commit.turns);
  const figure = costFigure(cost);
  const sessions = new Set(turns.map(({ sessionId }) => sessionId));
  const distinct = (names: string[]) =>
    inline([...new Set(names)].filter((name) => name !== NONE).join(', '));
  const opening =
    turns.length === 0
      ? `No recorded agent wrote any of ${inline(cost.range)}.`
      : `**${figure.text}** for ${plural(turns.length, 'turn')} in ${plural(sessions.size, 'session')} of ` +
        `${distinct(turns.map(({ client }) => client))} (${distinct(turns.flatMap(({ models }) => models))}).`;

  const rows = commits.map((commit) => {
    return `| ${shortSha(commit.sha)} ${inline(commit.subject)} | ${commit.turns.length} | ${costFigure(commit).text} |`;
  });
  const table = ['| Commit | Turns | Cost |', '| --- | ---: | ---: |', ...rows];
  const beside =
    uncommitted.turns.length > 0 &&
    `${plural(uncommitted.turns.length, 'more turn')} on this branch, in no commit: ${costFigure(uncommitted).text}.`;
  const notes = [...figure.notes.map((note) => `${note}.`), ...cost.notes].map(inline);
  const parts = [
    '### Agent cost',
    opening,
    rows.length > 0 && table.join('\n'),
    beside,
    withPrompts && turns.length > 0 && `#### Prompts\n\n${turns.map(promptItem).join('\n')}`,
    `<sub>Measured by Tracepane. ${notes.join(' ')}</sub>`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function promptItem(turn: Work['turns'][number]): string {
  return `- ${inline(turn.prompt || NO_PROMPT)} (${costFigure(turn).text})`;
}
