import type { EditorSettings } from '../../attach/control';
import type { Layer } from '../../config/schema';
import { editorLayer } from '../../config/sources';
import { messageOf } from '../../util/errors';

/** There is one history and one recorder, so these hold for all windows. */
const SHARED_KEYS = [
  'pricing',
  'rules',
  'secretHeaders',
  'maxBodyBytes',
  'otlp',
  'retentionDays',
  'maxStorageMb',
  'figuresOnly',
  'transcripts',
] as const;

/** A bad value keeps the previous one, so a typo in a price does not end capture. */
export function sharedSettings(
  settings: EditorSettings,
  previous: Layer,
): { layer: Layer; problems: string[] } {
  const layer: Layer = {};
  const problems: string[] = [];
  for (const key of SHARED_KEYS) {
    try {
      Object.assign(layer, editorLayer({ [key]: settings[key] }));
    } catch (error) {
      Object.assign(layer, { [key]: previous[key] });
      problems.push(messageOf(error));
    }
  }
  return { layer, problems };
}
