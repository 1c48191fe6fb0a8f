import { EMBEDDED_TYPE, type EmbeddedSession } from '../../../src/model/embedded';
import type { Session } from '../../../src/model/trace';
import { unpack, type PackedNode } from '../../../src/util/packed';

export interface SessionEntry {
  summary: Session;
  /** Unpacks it, the first time that it is asked for. */
  load(): Promise<EmbeddedSession>;
}

async function nodesIn({ text }: HTMLScriptElement): Promise<PackedNode[]> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return (await new Response(json).json()) as PackedNode[];
}

async function read(scripts: HTMLScriptElement[]): Promise<EmbeddedSession> {
  const batches: PackedNode[][] = [];
  for (const script of scripts) batches.push(await nodesIn(script));
  return unpack(batches.flat()) as EmbeddedSession;
}

/** The sessions that this page holds, oldest first. */
export function embeddedSessions(): SessionEntry[] {
  const all = document.querySelectorAll<HTMLScriptElement>(`script[type="${EMBEDDED_TYPE}"]`);
  const found: { summary: Session; scripts: HTMLScriptElement[] }[] = [];
  for (const script of all) {
    const { summary } = script.dataset;
    if (summary !== undefined) found.push({ summary: JSON.parse(summary) as Session, scripts: [] });
    found.at(-1)?.scripts.push(script);
  }
  return found.map(({ summary, scripts }) => {
    let session: Promise<EmbeddedSession> | undefined;
    return { summary, load: () => (session ??= read(scripts)) };
  });
}
