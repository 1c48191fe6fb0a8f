import { formatCount, plural } from './format';
import type { Session } from './trace';
import type { MissingPart } from './transcript';

// What is said of a session or call that was read from a transcript, in the same words everywhere.

type Sourced = Pick<Session, 'client' | 'callCount' | 'transcriptCalls' | 'missing'>;

const REQUEST_PARTS: Partial<Record<MissingPart, string>> = {
  'system prompt': 'the system prompt',
  tools: 'the tool definitions',
  reminders: "the client's reminders",
  history: 'some earlier messages',
};

function listed(names: string[]): string {
  return new Intl.ListFormat('en-GB').format(names);
}

/** Null where the transcript holds every part of its requests. */
export function missingNote(missing: readonly MissingPart[]): string | null {
  const names = missing.flatMap((part) => REQUEST_PARTS[part] ?? []);
  return names.length > 0 ? `The transcript leaves out ${listed(names)}.` : null;
}

export function rebuiltNote(missing: readonly MissingPart[]): string {
  const rebuilt =
    "This call is rebuilt from the agent's transcript, and is not the bytes that were sent.";
  return [rebuilt, missingNote(missing)].filter(Boolean).join(' ');
}

/** Null for a session that was captured whole. */
export function sourceLabel({ callCount, transcriptCalls }: Sourced): string | null {
  if (!transcriptCalls) return null;
  return transcriptCalls < callCount ? 'Partly from transcript' : 'From transcript';
}

/** Where a session came from, and what only capturing it would have added. */
export function sourceNotes(session: Sourced): string[] {
  const { client, callCount, transcriptCalls, missing } = session;
  if (!transcriptCalls) return [];
  const which =
    transcriptCalls < callCount
      ? `${formatCount(transcriptCalls)} of ${plural(callCount, 'call')} came`
      : 'This session came';
  return [
    `${which} from ${client}'s own transcript.`,
    'Capture would add timings, headers, failed attempts and any side calls that it does not save.',
    missingNote(missing),
    missing.includes('billing') && 'It does not say whether a key or a subscription paid.',
  ].filter((note) => typeof note === 'string');
}
