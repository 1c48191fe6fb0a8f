import { parse as parseWithComments } from 'jsonc-parser';
import * as vscode from 'vscode';
import type { TokenColours, TokenKind } from '../../model/panel-protocol';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../util/json';

// A webview gets the theme's interface colours but not its colours of code, so they are read here.

/** A typical TextMate scope of each kind of token. */
const SCOPES: Record<TokenKind, string> = {
  comment: 'comment.line',
  string: 'string.quoted.double',
  number: 'constant.numeric',
  keyword: 'storage.type',
  function: 'entity.name.function',
  type: 'entity.name.type.class',
  variable: 'variable.other.property',
};

/** By `ColorThemeKind`: a theme's `uiTheme`, and the setting that may choose it for the user. */
const KINDS = {
  1: ['vs', 'preferredLightColorTheme'],
  2: ['vs-dark', 'preferredDarkColorTheme'],
  3: ['hc-black', 'preferredHighContrastColorTheme'],
  4: ['hc-light', 'preferredHighContrastLightColorTheme'],
} as const;

const COLOUR = /^#[\da-f]{3,8}$/i;
const MOST_INCLUDES = 8;

function activeThemeFile(): vscode.Uri | undefined {
  const [uiTheme, preferred] = KINDS[vscode.window.activeColorTheme.kind];
  const followsSystem = vscode.workspace.getConfiguration('window').get('autoDetectColorScheme');
  const settings = followsSystem ? [preferred, 'colorTheme'] : ['colorTheme', preferred];
  const themes = vscode.extensions.all.flatMap(({ packageJSON, extensionUri }) => {
    const listed = asArray(asObject(asObject(packageJSON as Json)?.contributes)?.themes);
    return listed.map((theme) => ({ fields: asObject(theme) ?? {}, extensionUri }));
  });
  for (const setting of settings) {
    const name = vscode.workspace.getConfiguration('workbench').get(setting);
    const theme = themes.find(
      ({ fields }) => (fields.id ?? fields.label) === name && fields.uiTheme === uiTheme,
    );
    if (theme) return vscode.Uri.joinPath(theme.extensionUri, asString(theme.fields.path) ?? '');
  }
  return undefined;
}

/** Later rules win, so those of an included theme come first. */
async function rulesIn(file: vscode.Uri, depth = 0): Promise<JsonObject[]> {
  const text = new TextDecoder().decode(await vscode.workspace.fs.readFile(file));
  const theme = asObject(parseWithComments(text) as Json) ?? {};
  const include = depth < MOST_INCLUDES ? asString(theme.include) : undefined;
  const included = include
    ? await rulesIn(vscode.Uri.joinPath(file, '..', include), depth + 1)
    : [];
  return [...included, ...asArray(theme.tokenColors).map((rule) => asObject(rule) ?? {})];
}

/** The colour of the rule that names the longest start of the scope. */
function colourOf(scope: string, rules: JsonObject[]): string {
  let best = { length: 0, colour: 'var(--vscode-editor-foreground)' };
  for (const rule of rules) {
    const colour = asString(asObject(rule.settings)?.foreground) ?? '';
    const selectors = [rule.scope].flat().flatMap((list) => asString(list)?.split(',') ?? []);
    for (const selector of selectors.map((each) => each.trim())) {
      const applies = COLOUR.test(colour) && `${scope}.`.startsWith(`${selector}.`);
      if (applies && selector.length >= best.length) best = { length: selector.length, colour };
    }
  }
  return best.colour;
}

/** Empty where the theme's file is out of reach, as it is in a remote window. */
export async function tokenColours(): Promise<TokenColours> {
  const file = activeThemeFile();
  const rules = file ? await rulesIn(file).catch(() => []) : [];
  if (rules.length === 0) return {};
  const colours = Object.entries(SCOPES).map(
    ([kind, scope]) => [kind, colourOf(scope, rules)] as const,
  );
  return Object.fromEntries(colours);
}
