import { isUtf8 } from 'node:buffer';
import { STATUS_CODES } from 'node:http';
import { Bodies, callsOf } from '../../history/queries/history';
import { without } from '../../history/queries/views';
import type { StoredCall } from '../../journal/reader';
import { rebuiltNote } from '../../model/source-text';
import { toTimestamp } from '../../model/units';
import { VERSION } from '../../model/version';
import { headerValue, type HeaderList } from '../../model/wire';
import type { Masker } from '../../secrets/masker';
import type { OwnFacts } from '../har-format';
import { advance, sessionsOf, type ExportJob } from './job';

const NO_BODY = Buffer.alloc(0);

/** HAR 1.2, with a page for each session and an entry a line. */
export async function* writeHar(job: ExportJob): AsyncGenerator<string> {
  const { history, masker } = job;
  const creator = JSON.stringify({ name: 'Tracepane', version: VERSION });
  const pages = [];
  for await (const { id, title, startedAt } of sessionsOf(job)) {
    pages.push({ id, title: masker.text(title), startedDateTime: startedAt, pageTimings: {} });
  }
  yield `{"log":{"version":"1.2","creator":${creator},"pages":${JSON.stringify(pages)},"entries":[`;
  let separator = '\n';
  for await (const session of sessionsOf(job)) {
    const bodies = new Bodies(history);
    for (const row of callsOf(history, session.id)) {
      const entry = entryOf(await bodies.stored(row), row.journalId, masker);
      yield separator + JSON.stringify({ pageref: session.id, ...entry });
      separator = ',\n';
      await advance(job);
    }
  }
  yield '\n]}}\n';
}

function entryOf(call: StoredCall, journal: string, masker: Masker) {
  const arrivals = call.arrivals();
  const time = call.end?.atMs ?? arrivals.at(-1)?.atMs ?? call.response?.atMs ?? 0;
  const wait = call.response?.atMs ?? time;
  const rest = JSON.stringify(without(call.request, 'method', 'url', 'headers'));
  const sent = Buffer.concat((call.requestPieces() ?? []).map((piece) => masker.piece(piece)));
  const received = masker.response(call.responseBody());
  // An outline is not what was on the wire.
  const { figuresOnly } = call.request;
  const request = requestOf(call, figuresOnly ? NO_BODY : sent, masker);
  const response = responseOf(call, figuresOnly ? NO_BODY : received, masker);
  const _tracepane: OwnFacts = {
    id: call.id,
    journal,
    request: JSON.parse(masker.text(rest)) as OwnFacts['request'],
    responseMarks: call.response?.marks,
    subscription: call.subscription,
    ending: call.end?.ending ?? null,
    arrivals: arrivals.map(({ bytes, atMs }) => [bytes, atMs]),
    outline: figuresOnly ? [sent.toString(), received.toString()] : undefined,
    gaps: call.gaps,
  };
  const timings = { send: 0, wait, receive: time - wait };
  const startedDateTime = toTimestamp(call.startedAt);
  const entry = { startedDateTime, time, request, response, cache: {}, timings, _tracepane };
  const { transcript } = call.request;
  if (!transcript) return entry;
  // HAR demands these fields. 0 is its status for none, and -1 its time for unknown.
  return {
    ...entry,
    comment: `${rebuiltNote(transcript.missing)} Its URL is a stand-in.`,
    time: 0,
    _tracepane: { ..._tracepane, spanMs: time },
    timings: { send: -1, wait: -1, receive: -1 },
    request: { ...request, httpVersion: '' },
    response: { ...response, status: 0, statusText: '', httpVersion: '' },
  };
}

function requestOf(call: StoredCall, body: Buffer, masker: Masker) {
  const { method, headers } = call.request;
  const url = masker.text(call.request.url);
  return {
    method,
    url,
    queryString: [...new URL(url).searchParams].map(([name, value]) => ({ name, value })),
    ...headOf(headers, masker),
    postData: body.length > 0 ? contentOf(body, headers) : undefined,
    bodySize: body.length,
  };
}

function responseOf(call: StoredCall, body: Buffer, masker: Masker) {
  const { status = 0, headers = [] } = call.response ?? {};
  return {
    status,
    statusText: STATUS_CODES[status] ?? '',
    ...headOf(headers, masker),
    content: { size: body.length, ...contentOf(body, headers) },
    redirectURL: '',
    // The size on the wire is not kept.
    bodySize: -1,
    _error: call.end?.cause && masker.text(call.end.cause),
  };
}

function headOf(list: HeaderList, masker: Masker) {
  const headers = list.map(([name, value]) => ({ name, value: masker.text(value) }));
  return { httpVersion: 'HTTP/1.1', cookies: [], headers, headersSize: -1 };
}

function contentOf(body: Buffer, headers: HeaderList) {
  const mimeType = headerValue(headers, 'content-type') ?? '';
  if (isUtf8(body)) return { mimeType, text: body.toString() };
  return { mimeType, text: body.toString('base64'), encoding: 'base64' };
}
