import type { PriceBasis } from '../model/usage';
import { entriesOf, findListing, makerOf, sellerAt, type Listing } from './catalogue';
import { bareId, nearestRelative } from './model-id';
import { isBedrock } from './regions';
import type { PricingSettings } from './settings';
import { CLAUDE_RATES, CONTEXT_WINDOWS } from './table';
import { flatTariff, type Tariff } from './tariff';

/** Their models cost the same wherever a gateway gets them. Open weights cost what each host asks. */
const CLOSED_MAKERS = new Set(['anthropic', 'openai', 'google', 'x-ai']);
/** Bedrock, Vertex and Foundry sell Claude at Anthropic's list prices, regions aside. */
const CLAUDE_CLOUDS = new Set(['aws', 'google', 'azure']);

/** The rates that apply to a model at an upstream, and how far they can be trusted. */
export interface Resolution {
  basis: Exclude<PriceBasis, 'reported'>;
  tariff: Tariff;
  /** Set when the rates are another model's. */
  pricedAs?: string;
  note?: string;
}

export function modelsOf(maker: string): string[] {
  const listed = entriesOf(maker).map((entry) => entry.id);
  return maker === 'anthropic' ? [...listed, ...CLAUDE_RATES.keys()] : listed;
}

function makersListing(maker: string, id: string): Listing | null {
  const listing = findListing(maker, id);
  const rates = CLAUDE_RATES.get(id);
  if (!rates || listing?.tariff.model === id) return listing;
  return { tariff: flatTariff(id, rates, CONTEXT_WINDOWS.get(id) ?? null), isExact: true };
}

function fromListing({ tariff, isExact }: Listing): Resolution {
  if (isExact) return { basis: 'catalogue', tariff };
  return { basis: 'estimate', tariff, pricedAs: tariff.model };
}

function fromMaker(maker: string, id: string): Resolution | null {
  const listing = makersListing(maker, id);
  if (listing?.isExact) return fromListing(listing);
  const relative = nearestRelative(id, modelsOf(maker));
  const borrowed = (relative === undefined ? null : makersListing(maker, relative)) ?? listing;
  return borrowed && fromListing({ ...borrowed, isExact: false });
}

/** The upstream's own price where the catalogue has one, else that of the model's maker. */
export function resolveListed(model: string, upstream: URL | null): Resolution | null {
  const id = bareId(model);
  const maker = makerOf(id);
  const seller = isBedrock(upstream) ? 'aws' : upstream ? sellerAt(upstream.href) : undefined;
  const sellsAtListPrice = maker === 'anthropic' && CLAUDE_CLOUDS.has(seller ?? '');
  if (maker !== undefined && (seller === maker || sellsAtListPrice)) return fromMaker(maker, id);

  const listing = seller ? (findListing(seller, model) ?? findListing(seller, id)) : null;
  if (listing) return fromListing(listing);
  if (maker === undefined) return null;

  const resolution = fromMaker(maker, id);
  const isClosed = CLOSED_MAKERS.has(maker) && !id.startsWith('gpt-oss');
  const isGateway = seller === undefined && (isClosed || !upstream || isPrivateHost(upstream));
  if (!resolution || isGateway) return resolution;
  return { ...resolution, basis: 'estimate', note: "the maker's price, not this upstream's" };
}

/** A setting for a model also covers its dated and cloud-prefixed ids. */
function settingFor<T>(settings: Record<string, T>, model: string): T | undefined {
  const entries = Object.entries(settings);
  const exact = entries.find(([key]) => key.toLowerCase() === model.toLowerCase());
  return (exact ?? entries.find(([key]) => key.toLowerCase() === bareId(model)))?.[1];
}

function overridden(model: string, settings: PricingSettings): Resolution | null {
  const rates = settingFor(settings.overrides, model);
  return rates ? { basis: 'override', tariff: flatTariff(bareId(model), rates, null) } : null;
}

function pricedAs(model: string, upstream: URL | null, settings: PricingSettings) {
  const target = settingFor(settings.priceAs, model);
  if (target === undefined) return null;
  const atUpstream = resolveListed(target, upstream);
  const listed = atUpstream?.basis === 'catalogue' ? atUpstream : resolveListed(target, null);
  const found = overridden(target, settings) ?? listed;
  if (!found) return null;
  const basis = found.basis === 'estimate' ? 'estimate' : 'override';
  return { basis, tariff: found.tariff, pricedAs: found.pricedAs ?? target } satisfies Resolution;
}

export function resolve(
  model: string,
  upstream: URL | null,
  settings: PricingSettings,
): Resolution | null {
  const chosen = overridden(model, settings) ?? pricedAs(model, upstream, settings);
  if (chosen) return chosen;
  if (!isLocalModel(model, upstream)) return resolveListed(model, upstream);
  const free = flatTariff(model, { input: 0, output: 0, webSearch: 0 }, null);
  return { basis: 'local', tariff: free, note: 'local model' };
}

const PRIVATE_HOST =
  /^(?:127\.|10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.|0\.0\.0\.0)[\d.]*$|^\[::1\]$|^[^.:]+$|\.(?:localhost|local|lan|internal)$/;
/** Ollama's and LM Studio's. */
const MODEL_SERVER_PORTS = new Set(['11434', '1234']);
/** An Ollama tag (`:latest`, `:30b`, `:q4_K_M`) or a file of weights. */
const LOCAL_MODEL = /:(?:latest$|e?\d+(?:[.x]\d+)?[bm]\b|q\d)|\.gguf$/i;
/** Ollama forwards these to its paid service. */
const OLLAMA_CLOUD_MODEL = /[:-]cloud$/;

export function isPrivateHost(upstream: URL | null): boolean {
  return upstream !== null && PRIVATE_HOST.test(upstream.hostname);
}

/** A private address is not enough, since gateways to paid models listen there too. */
export function isLocalModel(model: string, upstream: URL | null): boolean {
  if (!isPrivateHost(upstream) || OLLAMA_CLOUD_MODEL.test(model)) return false;
  return MODEL_SERVER_PORTS.has(upstream?.port ?? '') || LOCAL_MODEL.test(model);
}
