import type { TranscriptNote } from '../../../model/transcript';
import type { EpochMs } from '../../../model/units';
import { asNumber, asString, type JsonObject } from '../../../util/json';
import type { TranscriptCall } from '../../transcripts/source';

const URL = 'https://api.anthropic.com/v1/messages';

/** What holds for every call of a session's files, as far as they have been read. */
export interface Setting {
  /** Where the session began. The agent may change its folder later. */
  workspace: string | null;
  /** Older versions do not say how the user signed in. */
  credential: string | null;
}

export function timeOf(row: JsonObject): EpochMs | undefined {
  return asNumber(Date.parse(asString(row.timestamp) ?? ''));
}

type Particulars = Pick<TranscriptCall, 'key' | 'startedAt' | 'endedAt' | 'request' | 'reply'> &
  Pick<TranscriptNote, 'reading' | 'missing'>;

/** `row` is the one that has the reply, and says where and by whom it was got. */
export function callOf(row: JsonObject, setting: Setting, call: Particulars): TranscriptCall {
  const { reading, missing, ...exchange } = call;
  return {
    ...exchange,
    url: URL,
    subscription: setting.credential === 'login',
    folder: asString(row.cwd),
    branch: asString(row.gitBranch) ?? null,
    note: {
      client: 'Claude Code',
      clientVersion: asString(row.version) ?? null,
      identity: asString(row.sessionId) ?? '',
      parentIdentity: null,
      workspace: setting.workspace,
      reading,
      missing: setting.credential === null ? [...missing, 'billing'] : missing,
      // With no stop reason, the row was written from the first event of the stream.
      isOutputPartial: call.reply.stop_reason ? undefined : true,
    },
  };
}
