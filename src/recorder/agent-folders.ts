import { LRUCache } from 'lru-cache';
import { clientOf } from '../clients';
import { promptIn, routeOfRequest } from '../facts/parse';
import { assembleJson, type ParsedOnce } from '../journal/assemble';
import type { Checkout } from '../model/checkout';
import type { RequestHead } from '../model/wire';
import { checkoutOf } from '../util/checkouts';

const REMEMBERED_AGENTS = 2000;

/** Knows the folder in which each agent works, which may be a worktree outside its window's. */
export class AgentFolders {
  private readonly folders = new LRUCache<string, { folder: string | null }>({
    max: REMEMBERED_AGENTS,
  });

  /** The branch is read at each call, since the agent or the user may switch it at any time. */
  checkoutOf(
    request: RequestHead,
    pieces: readonly ParsedOnce[],
    journalId: string,
  ): Checkout | undefined {
    if (!routeOfRequest(request)?.generation) return undefined;
    const folder = this.folderOf(request, pieces, journalId);
    return folder === null ? undefined : checkoutOf(folder);
  }

  /** A request is parsed only until its agent has said where it works, and again when it moves. */
  private folderOf(request: RequestHead, pieces: readonly ParsedOnce[], journalId: string) {
    const { headers, origin } = request;
    const client = clientOf(headers);
    const workspace = origin?.workspace ?? null;
    if (!client.workspaceOf) return workspace;
    const key = [journalId, origin?.id, client.subagents?.idOf(headers)].join(' ');
    const known = this.folders.get(key);
    if (known && !client.moves?.mayHaveMoved(headers)) return known.folder;

    const prompt = promptIn(request, () => assembleJson(pieces));
    if (!prompt) return null;
    // A call for a title comes first and names no folder. The trace gives it that of its session.
    if (client.read(headers, prompt).kind === 'side') return null;
    const named = client.moves?.lastFolderIn(prompt) ?? client.workspaceOf(prompt);
    const folder = named === null || isShare(named) ? workspace : named;
    this.folders.set(key, { folder });
    return folder;
  }
}

/** Windows would sign in to whichever server the text of a request names. */
function isShare(folder: string): boolean {
  return /^[\\/]{2}/.test(folder);
}
