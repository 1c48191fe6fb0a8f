import { LRUCache } from 'lru-cache';
import { clientOf } from '../clients';
import { promptIn, routeOfRequest } from '../facts/parse';
import { assembleJson, type ParsedOnce } from '../journal/assemble';
import type { Checkout } from '../model/checkout';
import type { RequestHead } from '../model/wire';
import { checkoutOf } from '../util/checkouts';

const REMEMBERED_AGENTS = 2000;
/** Enough for the newest messages, and the tools that may follow them. */
const LAST_PIECES = 400;

/** Knows the folder in which each agent works, which may be a worktree outside its window's. */
export class AgentFolders {
  private readonly folders = new LRUCache<string, { folder: string | null }>({
    max: REMEMBERED_AGENTS,
  });
  private readonly seen = new WeakSet<ParsedOnce>();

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
    const mayHaveMoved = client.moves && this.bringsAny(client.moves.phrases, pieces);
    if (known && !mayHaveMoved) return known.folder;

    const prompt = promptIn(request, () => assembleJson(pieces));
    if (!prompt) return null;
    // A call for a title comes first and names no folder. The trace gives it that of its session.
    if (client.read(headers, prompt).kind === 'side') return null;
    const named = client.moves?.lastFolderIn(prompt) ?? client.workspaceOf(prompt);
    const folder = named === null || isShare(named) ? workspace : named;
    this.folders.set(key, { folder });
    return folder;
  }

  private bringsAny(phrases: string[], pieces: readonly ParsedOnce[]): boolean {
    const news = pieces.slice(-LAST_PIECES).filter((piece) => !this.seen.has(piece));
    for (const piece of news) this.seen.add(piece);
    return news.some(({ bytes }) => phrases.some((phrase) => bytes.includes(phrase)));
  }
}

/** Windows would sign in to whichever server the text of a request names. */
function isShare(folder: string): boolean {
  return /^[\\/]{2}/.test(folder);
}
