import type { CallDetail, CallList } from '../../src/model/api';
import { headerValue } from '../../src/model/wire';
import type { TestEngine } from './engine';
import { imported } from './transfer';

/** An exchange with a host that no test can reach. */
export interface WireExchange {
  url: string;
  request: string | object;
  response: string | Buffer | object;
  status?: number;
  headers?: Record<string, string>;
}

const NAME_HEADER = 'x-tracepane-session';

function harEntryOf(
  { url, request, response, status = 200, headers }: WireExchange,
  index: number,
) {
  const textOf = (body: string | object) =>
    typeof body === 'string' ? body : JSON.stringify(body);
  const received = Buffer.isBuffer(response) ? response : Buffer.from(textOf(response));
  const sent = Object.entries({ ...headers, [NAME_HEADER]: String(index) });
  return {
    startedDateTime: new Date(Date.UTC(2026, 11, 25, 12, 0, index)).toISOString(),
    time: 100,
    request: {
      method: 'POST',
      url,
      headers: sent.map(([name, value]) => ({ name, value })),
      postData: { text: textOf(request) },
    },
    response: { status, content: { encoding: 'base64', text: received.toString('base64') } },
  };
}

/** What the engine makes of each exchange. They come in as a HAR file, which keeps their hosts. */
export async function detailsOf(
  engine: TestEngine,
  exchanges: WireExchange[],
): Promise<CallDetail[]> {
  await imported(engine, JSON.stringify({ log: { entries: exchanges.map(harEntryOf) } }));
  const details: CallDetail[] = [];
  for (const { id } of (await engine.api<CallList>('/api/calls?limit=1000')).calls) {
    const detail = await engine.api<CallDetail>(`/api/calls/${id}`);
    details[Number(headerValue(detail.requestHeaders, NAME_HEADER))] = detail;
  }
  return details;
}
