import { cachingIn } from '../dialects/cache';
import { labelOf } from '../facts/labels';
import { formatCount } from '../model/format';
import type { MissCause } from '../model/profile';
import type { Json } from '../util/json';
import { pathOf, sharedLength, type Piece, type Section } from './piece';
import type { MeasuredCall } from './session';

const MAX_LISTED_TOOLS = 6;

/** The first thing, in the order of the cache, in which a request differs from the one before. */
export interface Change {
  cause: MissCause;
  firstDifference: string;
  details: string[];
}

type Comparison = (before: MeasuredCall, after: MeasuredCall) => Change | null;

function piecesIn({ reading }: MeasuredCall, wanted: Section): Piece[] {
  return reading.pieces.filter(({ section }) => section === wanted);
}

function setChange(cause: MissCause, name: string, before: string, after: string): Change {
  return { cause, firstDifference: `${name}: ${before} → ${after}`, details: [] };
}

const model: Comparison = ({ call: before }, { call: after }) => {
  if (before.model === after.model) return null;
  return setChange('model-changed', 'model', before.model ?? 'none', after.model ?? 'none');
};

const tools: Comparison = (before, after) => {
  const [old, now] = [piecesIn(before, 'tools'), piecesIn(after, 'tools')];
  const shared = sharedLength(old, now);
  if (shared === old.length && shared === now.length) return null;
  const isNamedIn = (pieces: Piece[], { name }: Piece) => pieces.some((it) => it.name === name);
  const [first = `the order, from ${now[shared]?.name ?? ''} on`, ...others] = [
    ...now
      .filter((it) => !old.includes(it))
      .map((it) => `${isNamedIn(old, it) ? '~' : '+'} ${it.name ?? ''}`),
    ...old.filter((it) => !isNamedIn(now, it)).map((it) => `− ${it.name ?? ''}`),
  ];
  const unlisted = others.length - MAX_LISTED_TOOLS;
  const details = others.slice(0, MAX_LISTED_TOOLS);
  if (unlisted > 0) details.push(`and ${formatCount(unlisted)} more`);
  return { cause: 'tools-changed', firstDifference: first, details };
};

const system: Comparison = (before, after) => {
  const [old, now] = [piecesIn(before, 'system'), piecesIn(after, 'system')];
  const shared = sharedLength(old, now);
  const piece = now[shared] ?? old[shared];
  if (!piece) return null;
  const firstDifference = `system block ${(piece.place?.[0] ?? 0) + 1}`;
  return { cause: 'system-changed', firstDifference, details: [] };
};

/** Key order means nothing to a provider. */
function canonical(value: Json | undefined): string {
  if (value === undefined || value === null) return 'none';
  return JSON.stringify(value, (_key, inner: Json) => {
    if (typeof inner !== 'object' || inner === null || Array.isArray(inner)) return inner;
    return Object.fromEntries(Object.entries(inner).sort(([a], [b]) => a.localeCompare(b)));
  });
}

const settings: Comparison = (before, after) => {
  const [old = {}, now = {}] = [before.reading.terms?.settings, after.reading.terms?.settings];
  const name = Object.keys({ ...old, ...now }).find(
    (it) => canonical(old[it]) !== canonical(now[it]),
  );
  if (name === undefined) return null;
  return setChange(
    'settings-changed',
    name,
    labelOf(canonical(old[name])),
    labelOf(canonical(now[name])),
  );
};

const history: Comparison = (before, after) => {
  const old = piecesIn(before, 'messages');
  const piece = old[sharedLength(old, piecesIn(after, 'messages'))];
  if (!piece) return null;
  return { cause: 'history-changed', firstDifference: pathOf(piece).join(' › '), details: [] };
};

/** Anthropic treats the presence of any image as a setting. */
const images: Comparison = (before, after) => {
  const [had, has] = [before, after].map(({ reading }) =>
    reading.pieces.some(({ kind }) => kind === 'image'),
  );
  if (had === has || cachingIn(after.call.dialect) !== 'explicit') return null;
  return setChange('settings-changed', 'images', had ? 'some' : 'none', has ? 'some' : 'none');
};

export function firstChange(before: MeasuredCall, after: MeasuredCall): Change | null {
  for (const compare of [model, tools, system, settings, history, images]) {
    const change = compare(before, after);
    if (change) return change;
  }
  return null;
}
