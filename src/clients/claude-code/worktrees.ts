import { textOf } from '../../model/message';
import type { Moves } from '../client';

const MOVING_TOOL = /\b(Enter|Exit)Worktree\b/;
const NEW_FOLDER = [
  /\bworktree at “?(.+?)”?(?: on branch \S+)?\. .*session is now working in the worktree/s,
  /Session is now back in “?(.+?)”?\.(?:\s|$)/,
];

/** It can enter and leave a worktree in the middle of a session. */
export const worktreeMoves: Moves = {
  phrases: ['now working in the worktree', 'Session is now back in'],
  lastFolderIn({ messages }) {
    const blocks = messages.flatMap((message) => message.blocks);
    const moves = blocks.flatMap((block) =>
      block.type === 'tool-use' && MOVING_TOOL.test(block.name) ? block.id : [],
    );
    const folders = blocks.flatMap((block) => {
      if (block.type !== 'tool-result' || block.isError || !moves.includes(block.toolUseId))
        return [];
      return NEW_FOLDER.flatMap((pattern) => pattern.exec(textOf(block.content))?.[1] ?? []);
    });
    return folders.at(-1) ?? null;
  },
};
