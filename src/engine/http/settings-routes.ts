import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { isSameFolder, saveSetting } from '../../config/save';
import type { Layer } from '../../config/schema';
import { describeSource, LIMITS, type SettingChange } from '../../model/settings';
import { TRANSCRIPT_MODES } from '../../model/transcript-choice';
import { tryParseJson } from '../../util/json';
import type { LiveConfig } from '../live-config';

export interface SettingsHost {
  config: LiveConfig;
  demo: boolean;
  knownModels(): Promise<string[]>;
}

const rate = z.number('must be a number of dollars').min(0, 'must be 0 or more');
const ownRates = z.strictObject({
  input: rate,
  output: rate,
  cacheRead: rate.optional(),
  cacheWrite: rate.optional(),
});
const name = z.string().trim().min(1).max(300);

const settingChange: z.ZodType<SettingChange> = z.discriminatedUnion('key', [
  z.strictObject({ key: z.enum(LIMITS), value: z.number() }),
  z.strictObject({ key: z.literal('transcripts'), value: z.enum(TRANSCRIPT_MODES) }),
  z.strictObject({ key: z.literal('figuresOnly'), folder: z.string(), on: z.boolean() }),
  z.strictObject({
    key: z.literal('price'),
    model: name,
    price: z.union([name, ownRates, z.null()], "must be a model's name, rates or null"),
  }),
]);

/** The key under which the editor's settings would hide a change to the file. */
function keyInEditor(change: SettingChange, editor: Layer): string | undefined {
  if (change.key === 'figuresOnly') {
    const isListed = editor.figuresOnly?.some((folder) => isSameFolder(folder, change.folder));
    return isListed && !change.on ? change.key : undefined;
  }
  if (change.key !== 'price') return undefined;
  const model = change.model.toLowerCase();
  const table = (['overrides', 'priceAs'] as const).find((key) =>
    Object.keys(editor.pricing?.[key] ?? {}).some((listed) => listed.toLowerCase() === model),
  );
  return table && `pricing.${table}`;
}

/** A change that would be saved and have no effect is refused. */
function refuseIfOverridden(change: SettingChange, config: LiveConfig): void {
  const editorKey = keyInEditor(change, config.editorLayer);
  const source = editorKey ? 'editor' : 'value' in change && config.strongerSourceOf(change.key);
  if (!source) return;
  const message = `This is set by ${describeSource(source, editorKey ?? change.key)}. Change it there.`;
  throw new HTTPException(409, { message });
}

/** The name as the price list spells it. */
async function listedModel(target: string, host: SettingsHost): Promise<string> {
  const models = await host.knownModels();
  const listed = models.find((model) => model.toLowerCase() === target.toLowerCase());
  if (listed !== undefined) return listed;
  const message = `There is no price for "${target}". Choose a model from the list, or give rates.`;
  throw new HTTPException(400, { message });
}

export function settingsRoutes(host: SettingsHost) {
  return new Hono().patch('/', async (c) => {
    if (host.demo) throw new HTTPException(403, { message: 'The demo changes no settings.' });
    const { data: change, error } = settingChange.safeParse(tryParseJson(await c.req.text()));
    if (error) throw new HTTPException(400, { message: z.prettifyError(error) });
    if (change.key === 'price' && typeof change.price === 'string') {
      if (change.price.toLowerCase() === change.model.toLowerCase()) {
        throw new HTTPException(400, { message: 'Choose another model than this one.' });
      }
      change.price = await listedModel(change.price, host);
    }
    refuseIfOverridden(change, host.config);
    saveSetting(host.config.filePath, change);
    host.config.reloadFile();
    return c.body(null, 204);
  });
}
