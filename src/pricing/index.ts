import { createHash } from 'node:crypto';
import type { EpochMs, Tokens } from '../model/units';
import type { Metering, Price } from '../model/usage';
import { VERSION } from '../model/version';
import { Bill } from './bill';
import { entriesOf, useDownload } from './catalogue';
import type { Download } from './catalogue-format';
import { bareId, wordsOf } from './model-id';
import { regionOf } from './regions';
import { modelsOf, resolve, resolveListed, type Resolution } from './resolve';
import type { PricingSettings } from './settings';
import { CLAUDE_RATES, FAST_MODE_FACTORS } from './table';

export { pricingSettingsSchema, type PricingSettings } from './settings';

/** Raise it when the arithmetic changes, so that history is priced again. */
const RULES_VERSION = 2;
const MAKERS = ['anthropic', 'openai', 'google', 'deepseek', 'mistral', 'x-ai', 'moonshotai'];
/** Longer than any real id, and short enough that matching one stays quick. */
const MAX_MODEL_LENGTH = 300;

export interface MeteredCall {
  model: string;
  url: string;
  metering: Metering;
  at: EpochMs;
}

/** A call with both of its models: the one that the request named, and the one that the reply did. */
export interface AnsweredCall extends Pick<MeteredCall, 'url' | 'at'> {
  asked: string | null;
  answered: string | null;
  metering: Metering | null;
}

export interface Pricer {
  /** The model that a call is booked to, and its price. */
  priceAnswer(call: AnsweredCall): { model: string | null; price: Price | null };
  /** Null when the model is unpriced. */
  price(call: MeteredCall): Price | null;
  contextWindow(model: string, url: string): Tokens | null;
  /** The models that another can be priced as. */
  knownModels(): string[];
  /** Changes whenever a price might. */
  fingerprint: string;
}

/** All that is known of a model at an upstream. */
interface Terms {
  upstream: URL | null;
  /** The catalogue's name for it, whatever the user's settings say. */
  listedAs: string | undefined;
  resolution: Resolution | null;
  contextWindow: Tokens | null;
  multiplier: number;
}

function multiplierAt(upstream: URL | null, { multipliers }: PricingSettings): number {
  const byHost = new Map(Object.entries(multipliers).map(([host, n]) => [host.toLowerCase(), n]));
  return (upstream && (byHost.get(upstream.host) ?? byHost.get(upstream.hostname))) ?? 1;
}

function findTerms(model: string, url: string, settings: PricingSettings): Terms {
  const upstream = URL.canParse(url) ? new URL(url) : null;
  const resolution = resolve(model, upstream, settings);
  const listed = resolveListed(model, null);
  const own = resolution?.basis === 'local' ? [] : [resolution, listed];
  const sized = own.find((found) => found?.basis !== 'estimate' && found?.tariff.contextWindow);
  return {
    upstream,
    listedAs: listed?.basis === 'catalogue' ? listed.tariff.model : undefined,
    resolution,
    contextWindow: model.endsWith('[1m]') ? 1_000_000 : (sized?.tariff.contextWindow ?? null),
    multiplier: multiplierAt(upstream, settings),
  };
}

function trustIn({ resolution }: Terms): number {
  if (!resolution) return 0;
  return resolution.basis === 'estimate' ? 1 : 2;
}

function fingerprintOf(settings: PricingSettings, download: Download | null): string {
  const sources = [
    VERSION,
    RULES_VERSION,
    MAKERS.map(entriesOf),
    [...CLAUDE_RATES],
    [...FAST_MODE_FACTORS],
  ];
  return createHash('sha256')
    .update(JSON.stringify([sources, settings, download?.sellers]))
    .digest('hex');
}

/** A thread has one catalogue, so the latest pricer's download is the one in use. */
export function createPricer(settings: PricingSettings, download: Download | null = null): Pricer {
  useDownload(download);
  const known = new Map<string, Terms>();

  function termsFor(fullModel: string, url: string): Terms {
    const model = fullModel.slice(0, MAX_MODEL_LENGTH);
    const [endpoint = ''] = url.split('?', 1);
    const key = `${endpoint} ${model}`;
    const terms = known.get(key) ?? findTerms(model, endpoint, settings);
    known.set(key, terms);
    return terms;
  }

  /**
   * The model that answered is the one that is billed. The request's name stands where it is the
   * same model, since it says more (a region, a window), and where the user has priced that alias.
   */
  function billedModel(asked: string, answered: string, url: string): string {
    const [wanted, served] = [termsFor(asked, url), termsFor(answered, url)];
    const isOwnAlias = wanted.resolution?.basis === 'override' && wanted.listedAs === undefined;
    if (isOwnAlias || (!wanted.resolution && !served.resolution)) return asked;
    const spell = (model: string) => wordsOf(bareId(model)).join('-');
    const isSame =
      wanted.listedAs && served.listedAs
        ? wanted.listedAs === served.listedAs
        : spell(asked) === spell(answered);
    return isSame && trustIn(wanted) >= trustIn(served) ? asked : answered;
  }

  function priceAnswer({ asked, answered, url, metering, at }: AnsweredCall) {
    const model = asked && answered ? billedModel(asked, answered, url) : asked || answered;
    return { model, price: model && metering ? price({ model, url, metering, at }) : null };
  }

  function price({ model, url, metering, at }: MeteredCall): Price | null {
    if (metering.reportedCostUsd !== undefined) {
      return { basis: 'reported', totalUsd: metering.reportedCostUsd, lines: [], notes: [] };
    }
    if (metering.unbilled) {
      const notes = ['a refusal before any output is not billed'];
      return { basis: 'catalogue', totalUsd: 0, lines: [], notes };
    }
    const { upstream, resolution, multiplier } = termsFor(model, url);
    if (!resolution) return null;

    // Rates that the user gave are what they pay at that upstream, whatever its region.
    const isOwnRate = resolution.basis === 'override' && resolution.pricedAs === undefined;
    const listedAs = resolution.basis === 'override' ? (resolution.pricedAs ?? model) : model;
    const region =
      isOwnRate && metering.region !== 'us' ? {} : regionOf(listedAs, upstream, metering, at);
    const bill = new Bill(metering, at, region, multiplier);
    for (const pass of metering.passes) {
      if (pass.unbilled) {
        bill.notes.add('a declined attempt that is not billed');
        continue;
      }
      const passModel = pass.model ?? model;
      const own = pass.model === undefined ? resolution : termsFor(passModel, url).resolution;
      const { tariff, note } = own ?? resolution;
      if (!own || own.basis === 'estimate') bill.guess(note ?? `no listed price for ${passModel}`);
      else if (note) bill.notes.add(note);
      bill.addPass(pass, passModel, tariff);
    }
    bill.addSearches(model, resolution.tariff);
    if (multiplier !== 1) bill.notes.add(`upstream multiplier ×${multiplier}`);
    return {
      basis: bill.isGuess ? 'estimate' : resolution.basis,
      totalUsd: bill.lines.reduce((total, line) => total + line.costUsd, 0),
      lines: bill.lines,
      pricedAs: resolution.pricedAs,
      notes: [...bill.notes],
      lowerBound: resolution.basis === 'local' ? undefined : bill.lowerBound,
    };
  }

  function knownModels(): string[] {
    const isPriced = (model: string) => resolveListed(model, null)?.basis === 'catalogue';
    const listed = MAKERS.flatMap(modelsOf).filter(isPriced);
    return [...new Set([...listed, ...Object.keys(settings.overrides)])].sort();
  }

  return {
    price,
    priceAnswer,
    knownModels,
    contextWindow: (model, url) => termsFor(model, url).contextWindow,
    fingerprint: fingerprintOf(settings, download),
  };
}
