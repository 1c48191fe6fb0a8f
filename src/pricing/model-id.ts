const DATE = /\d{4}-\d{2}-\d{2}|\b\d{2}-(?:\d{4}|\d{2})\b/g;
const CLOUD_REVISION = /-v\d+(?::\d+$|(?=@))/;
const BEDROCK_PREFIX = /^(?:[a-z-]+\.)?anthropic\./;
/** Words that name a snapshot of a model, not another model. */
const SNAPSHOT_WORD = /^(?:\d{3,}|latest|preview|exp|customtools)$/;

/** The maker's own id, without what clouds, gateways and clients put around it. */
export function bareId(model: string): string {
  const id = model
    .slice(model.lastIndexOf('/') + 1)
    .trim()
    .toLowerCase()
    .replace(/\[1m\]$/, '')
    .replace(BEDROCK_PREFIX, '');
  if (!id.startsWith('claude')) return id;
  return id
    .replace(/@.*$/, '')
    .replace(/-v\d+(?::\d+)?$/, '')
    .replace(/-(?:\d{8}|latest)$/, '')
    .replaceAll('.', '-');
}

/** The words and numbers that tell a model from its relatives. */
export function wordsOf(model: string): string[] {
  const undated = model.toLowerCase().replace(CLOUD_REVISION, '').replace(DATE, '');
  return undated.split(/[^a-z0-9]+/).filter((word) => word !== '' && !SNAPSHOT_WORD.test(word));
}

/** The version is a thousand for each major number, and one for each minor. */
export function lineageOf(model: string): { family: string; version: number } {
  const words = wordsOf(model);
  const isNumber = (word: string) => /^\d+$/.test(word);
  const [major = 0, minor = 0] = words.filter(isNumber).map(Number);
  const family = words.filter((word) => !isNumber(word)).join('-');
  return { family, version: major * 1000 + minor };
}

/** The newest model of the same family that is not newer than this one, or else the oldest. */
export function nearestRelative(model: string, candidates: readonly string[]): string | undefined {
  const { family, version } = lineageOf(model);
  const relatives = candidates
    .map((id) => ({ id, ...lineageOf(id) }))
    .filter((candidate) => candidate.family === family)
    .sort((first, second) => first.version - second.version);
  return (relatives.findLast((relative) => relative.version <= version) ?? relatives[0])?.id;
}
