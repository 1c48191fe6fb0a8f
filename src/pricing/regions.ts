import type { EpochMs } from '../model/units';
import type { Metering } from '../model/usage';
import { bareId, lineageOf } from './model-id';

// Every seller adds the same tenth for keeping a call within one region, from some model on.
export const REGIONAL_FACTOR = 1.1;

const CLAUDE_4_5 = 4005;
const GPT_5_4 = 5004;
const GEMINI_3 = 3000;
const GEMINI_PREMIUM_START = Date.UTC(2026, 6, 1);

const OPENAI_REGION = /^[a-z]+\.api\.openai\.com$/;
const VERTEX_REGION =
  /^(?!global-)[\w-]+-aiplatform\.googleapis\.com$|^aiplatform\.\w+\.rep\.googleapis\.com$/;
const VERTEX_LOCATION = /\/locations\/([^/]+)\/(?:publishers|interactions)/;
const BEDROCK_HOST = /^(?:[\w-]+\.)?bedrock-(?:runtime|mantle)[.-]/;
/** A Bedrock id names its maker, after the area that it may be served in. */
const BEDROCK_ID = /(?:^|\/)(?:([a-z-]+)\.)?anthropic\./;

/** What the place where a call ran does to its list price. */
export interface Region {
  /** What to call the premium, where it applies. */
  premium?: string;
  /** Why a premium may apply that cannot be told. */
  lowerBound?: string;
}

export function isBedrock(upstream: URL | null): boolean {
  return BEDROCK_HOST.test(upstream?.hostname ?? '');
}

function isRegionalVertex(upstream: URL | null): boolean {
  const location = VERTEX_LOCATION.exec(upstream?.pathname ?? '')?.[1];
  return location ? location !== 'global' : VERTEX_REGION.test(upstream?.hostname ?? '');
}

function bedrockRegion(model: string, upstream: URL | null): Region {
  const id = BEDROCK_ID.exec(model);
  if (id?.[1] === 'global') return {};
  if (id) return { premium: 'regional endpoint' };
  return isBedrock(upstream)
    ? { lowerBound: 'its inference profile may be a regional one, which costs more' }
    : {};
}

export function regionOf(
  model: string,
  upstream: URL | null,
  { region }: Metering,
  at: EpochMs,
): Region {
  if (region === 'us') return { premium: 'US-only inference' };
  const id = bareId(model);
  const { version } = lineageOf(id);
  const regional = { premium: 'regional endpoint' };
  if (id.startsWith('claude')) {
    if (isBedrock(upstream) && upstream?.hostname.includes('us-gov')) {
      return { lowerBound: 'GovCloud charges more than the listed price' };
    }
    if (version < CLAUDE_4_5) return {};
    return isRegionalVertex(upstream) ? regional : bedrockRegion(model, upstream);
  }
  if (id.startsWith('gpt-') && version >= GPT_5_4) {
    return OPENAI_REGION.test(upstream?.hostname ?? '') ? regional : {};
  }
  const isChargedGemini =
    id.startsWith('gemini') && version >= GEMINI_3 && at >= GEMINI_PREMIUM_START;
  return isChargedGemini && isRegionalVertex(upstream) ? regional : {};
}
