import { CannotCapture } from '../../../launch/launcher';
import type { JsonObject } from '../../../util/json';
import { INLINE_SETTINGS, type SettingsLayer } from './settings';

/** The user's own `--settings`, split by where each part may travel. */
export interface CarriedSettings {
  /** For the command line, which other users of the machine can read. */
  settings: JsonObject;
  settingsEnv: Record<string, string>;
  processEnv: Record<string, string>;
}

const SECRET_NAME = /KEY|TOKEN(?!S)|SECRET|PASSWORD|CREDENTIAL|HEADERS|PROXY/i;

/** Commands and headers may hold a credential; a rule such as `Edit(/src)` is relative to its file. */
const TIED_TO_ITS_FILE = /"(\w*(Helper|Export|Refresh)|command|headers|url|sandbox)":|\(\/(?!\/)/;

/**
 * Only `--settings` beats a settings file, and only the last one counts, so ours has to carry what
 * the user's held.
 */
export function carrySettings(layers: readonly SettingsLayer[]): CarriedSettings {
  const flag = layers.find((layer) => layer.scope === 'flag');
  if (!flag || flag.source === INLINE_SETTINGS) {
    return { settings: flag?.settings ?? {}, settingsEnv: flag?.env ?? {}, processEnv: {} };
  }

  const settings = { ...flag.settings, env: undefined };
  const weaker = layers.slice(0, layers.indexOf(flag));
  const shadowed = Object.entries(flag.env).filter(([name, value]) => {
    return weaker.some((layer) => (layer.env[name] ?? value) !== value);
  });
  const showsSecret = shadowed.some(([name]) => SECRET_NAME.test(name));
  if (showsSecret || TIED_TO_ITS_FILE.test(JSON.stringify(settings))) {
    throw new CannotCapture(
      `Capture would have to pass the contents of ${flag.source} on the command line, where they ` +
        'could show a credential or change their meaning.',
      'Move the proxy and certificate variables out of the settings files, and export them in the shell.',
    );
  }
  return { settings, settingsEnv: Object.fromEntries(shadowed), processEnv: flag.env };
}
