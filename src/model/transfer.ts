import { describeSkipped, type Skipped } from './transcript';
import { maskSecretShapes } from '../secrets/shapes';
import { looksRandom } from '../secrets/shapes/shape';
import { formatCount, plural } from './format';
import type { Place } from './panel-protocol';
import { sumText, type Tally } from './shares';
import { MIB } from './units';

/** Each export format, with its file's extension and what a picker says of it. */
export const EXPORT_FORMATS = {
  tracepane: { extension: 'tracepane', label: 'Tracepane file', hint: 'Imports whole' },
  html: { extension: 'html', label: 'Web page', hint: 'One file with the viewer in it' },
  markdown: { extension: 'md', label: 'Markdown', hint: 'The conversation, to read' },
  csv: { extension: 'csv', label: 'CSV', hint: 'Figures for a spreadsheet' },
  har: { extension: 'har', label: 'HAR', hint: 'Requests and responses, for network tools' },
} as const;

export type ExportFormat = keyof typeof EXPORT_FORMATS;
export const EXPORT_FORMAT_NAMES = Object.keys(EXPORT_FORMATS) as ExportFormat[];
export const CSV_ROWS = ['sessions', 'models', 'calls'] as const;
/** A file is shown as one page, which is held in memory whole. */
export const MAX_PREVIEW_BYTES = 32 * MIB;
export const IMPORT_EXTENSIONS = ['tracepane', 'har'];

/** One session, or else all that match `q`. */
export interface SessionChoice {
  session?: string;
  q?: string;
  /** `summary` matches free text only against titles and previews. */
  scope?: 'all' | 'summary';
  /** The zone of the days that `q` names. */
  timeZone?: string;
}

export interface ExportKind {
  format: ExportFormat;
  /** What a line of CSV is. Unless given: a call where one session is exported, else a session. */
  rows?: (typeof CSV_ROWS)[number];
}

/** `GET /api/export` */
export interface ExportRequest extends SessionChoice, ExportKind {
  /** True unless given. */
  mask?: boolean;
}

/** What a user picks from. */
export const EXPORT_CHOICES = EXPORT_FORMAT_NAMES.flatMap<ExportChoice>((format) => {
  const { label, hint } = EXPORT_FORMATS[format];
  if (format !== 'csv') return { label, hint, kind: { format } };
  return CSV_ROWS.map((rows) => ({
    label: `${label} of ${rows}`,
    hint: rows === 'models' ? 'A line for each model of each session' : hint,
    kind: { format, rows },
  }));
});

export interface ExportChoice {
  label: string;
  hint: string;
  /** Null for the choice that writes no file. */
  kind: ExportKind | null;
}

export const OTLP_CHOICE: ExportChoice = {
  label: 'OTLP collector',
  hint: 'Sends traces to otlp.endpoint',
  kind: null,
};

export interface DroppedFile {
  name: string;
  bytes: Uint8Array;
}

/** `GET /api/transfers/:id`: how far the request with `transfer=ID` has come. */
export interface TransferProgress {
  step: 'Exporting' | 'Reading' | 'Importing' | 'Indexing' | 'Sending';
  done: number;
  /** 0 where it is not known. */
  total: number;
  finished: boolean;
  error: string | null;
  sessions: number;
  /** How many different credential-shaped strings an export has masked. */
  masked: number;
  /** What the lines of a CSV file add up to, and what their sessions do. */
  sums?: { sum: Tally; wholeSum: Tally };
}

/** The `error` of an export whose reader left. */
export const CANCELLED = 'Cancelled.';

/** `POST /api/import` */
export interface ImportResult {
  /** Every session that the file has a part of, whether or not it is new. */
  sessionIds: string[];
  addedCalls: number;
  /** Calls that history already held. */
  knownCalls: number;
  /** Entries of a HAR file that are not calls to a model. */
  skippedEntries: number;
  /** Of transcripts: the calls that a pause or a deletion keeps out, and what could not be used. */
  refusedCalls?: number;
  deletedCalls?: number;
  skipped?: Skipped;
}

/** `POST /api/otlp` */
export interface OtlpResult {
  sessions: number;
  spans: number;
}

/** A name is seen by more people than its file, so it leaves out whatever might be a secret. */
export function exportFileName({ format, rows }: ExportKind, title = 'tracepane'): string {
  const plain = maskSecretShapes(title).replace(/[!-~]+/g, (word) =>
    looksRandom(word) ? '' : word,
  );
  const words = plain.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu) ?? ['session'];
  const stem = [...words.slice(0, 6), ...(rows ? [rows] : [])].join('-');
  return `${stem}.${EXPORT_FORMATS[format].extension}`;
}

/** Where to look once a file is imported. */
export function placeAfter({ sessionIds: [sessionId, another] }: ImportResult): Place {
  return sessionId && !another ? { view: 'session', sessionId } : { view: 'sessions' };
}

export function describeExport(file: string, request: ExportRequest, end: TransferProgress) {
  const total = end.sums ? ` Total: ${sumText(end.sums)}.` : '';
  const exported = `Exported ${plural(end.sessions, 'session')} to ${file}.${total}`;
  if (request.mask === false) return `${exported} Secrets in the conversation are not masked.`;
  return `${exported} Masked ${plural(end.masked, 'credential-shaped string')}.`;
}

export function describeImport(file: string, result: ImportResult): string {
  const { sessionIds, addedCalls, knownCalls, skippedEntries, skipped } = result;
  const { refusedCalls = 0, deletedCalls = 0 } = result;
  const added = `${plural(addedCalls, 'call')} in ${plural(sessionIds.length, 'session')}`;
  const sentences = [];
  if (addedCalls > 0) {
    sentences.push(`Imported ${added} from ${file}.`);
    if (knownCalls > 0) sentences.push(`History already held ${formatCount(knownCalls)} more.`);
    if (skippedEntries > 0) {
      sentences.push(`Left out ${plural(skippedEntries, 'request')} not made to a model.`);
    }
  } else if (skipped) {
    sentences.push(`Nothing was added from ${file}.`);
    if (knownCalls > 0) sentences.push(`${plural(knownCalls, 'call')} had been read before.`);
  } else sentences.push(`History already holds every call of ${file}.`);
  if (refusedCalls > 0) {
    sentences.push(
      `Left out ${plural(refusedCalls, 'call')} made while recording was paused or off.`,
    );
  }
  if (deletedCalls > 0) {
    sentences.push(
      `Left out ${plural(deletedCalls, 'call')} of deleted sessions, which do not come back.`,
    );
  }
  return [...sentences, ...describeSkipped(skipped)].join(' ');
}

export function describeOtlp({ sessions, spans }: OtlpResult): string {
  return `Sent ${plural(sessions, 'session')} to the collector, as ${plural(spans, 'span')}.`;
}

export function describeProgress({ step, done, total }: TransferProgress): string {
  return total > 0 ? `${step}: ${Math.floor((100 * done) / total)}%` : `${step}…`;
}
