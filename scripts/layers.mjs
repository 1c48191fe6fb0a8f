// The lint rule that holds the layout. docs/architecture.md gives the reasons.

import { statSync } from 'node:fs';
import path from 'node:path';

/** Every folder may import these. */
const SHARED = 'util model filter secrets/shapes api/routes api/client api/export-name';

/** What each folder may import beside itself. The longest name that fits a file is its layer. */
const LAYERS = {
  util: '',
  model: '',
  filter: '',
  'secrets/shapes': '',
  'api/routes': 'attach',
  'api/client': '',
  'api/export-name': '',
  dialects: '',
  pricing: '',
  clients: '',
  'clients/*/launch': 'clients launch config',
  'clients/launchers': 'clients/*/launch launch',
  'clients/*/fixes': 'clients clients/*/launch launch',
  'clients/fixers': 'clients clients/*/fixes',
  fixes: 'clients',
  secrets: 'dialects clients',
  relay: 'dialects clients',
  journal: 'secrets',
  'code/prints': 'clients',
  facts: 'code/prints dialects pricing clients',
  recorder: 'secrets dialects clients journal facts transcripts',
  transcripts: 'secrets dialects clients journal facts',
  trace: 'pricing clients facts',
  profile: 'dialects pricing clients facts trace clients/fixers fixes',
  history: 'code/prints secrets dialects pricing clients journal recorder facts trace',
  code: 'code/prints clients facts history transfer',
  rules: 'dialects pricing clients relay journal facts trace history',
  demo: 'dialects',
  transfer: 'secrets dialects clients relay journal recorder facts trace history',
  api: 'code secrets dialects pricing clients journal facts trace profile history transfer attach',
  config: 'pricing',
  assistant: '',
  'assistant/models': 'assistant secrets dialects config',
  attach: 'config',
  launch: 'clients clients/launchers journal config attach',
  engine:
    'secrets pricing relay journal recorder history rules demo transfer api config assistant/models attach',
  cli: 'assistant config attach launch engine',
  extension:
    'pricing clients clients/launchers config assistant/models attach launch clients/fixers fixes',
  webview: 'clients assistant',
};

/** One client, dialect, rule or finding, and the files that may name it. */
const MODULES = [
  {
    module: /^clients\/(?!tools\/|transcripts\/)[^/]+\//,
    listedIn: /^clients\/(index|presence-readers|fixers|launchers|transcripts\/index)$/,
  },
  { module: /^dialects\/[^/]+\//, listedIn: /^(dialects\/|demo\/|rules\/|assistant\/models\/)/ },
  { module: /^rules\/[^/]+\//, listedIn: /^(rules\/index$|engine\/(rules\/|index-worker$))/ },
  { module: /^profile\/findings\/(?!index$|finding$).+/, listedIn: /^profile\/findings\/index$/ },
];

const ROOT = path.resolve(import.meta.dirname, '..');
const LONGEST_FIRST = Object.keys(LAYERS).sort((first, second) => second.length - first.length);

/** Such as `relay/tunnel/index`, or `webview/app`. */
function nameOf(file) {
  const name = path.relative(ROOT, file).replaceAll(path.sep, '/');
  return name.replace(/^src\//, '').replace(/\.ts$/, '');
}

function layerOf(name) {
  return LONGEST_FIRST.find((layer) =>
    new RegExp(`^${layer.replace('*', '[^/]+')}(/|$)`).test(name),
  );
}

function faultOf(importer, imported) {
  const [from, to] = [layerOf(importer), layerOf(imported)];
  if (!from) return 'Give this folder a layer in scripts/layers.mjs.';
  const allowed = `${from} ${SHARED} ${LAYERS[from]}`.split(' ');
  if (to && !allowed.includes(to)) return `${from} may not import ${to}.`;

  for (const { module, listedIn } of MODULES) {
    const [own] = module.exec(imported) ?? [];
    if (own && !importer.startsWith(own) && !listedIn.test(importer)) {
      return `Reach ${own} through its list, so that it stays one folder and one line.`;
    }
  }
  return null;
}

export const layers = {
  create(context) {
    function check({ source }) {
      if (typeof source?.value !== 'string' || !source.value.startsWith('.')) return;
      const target = path.resolve(path.dirname(context.filename), source.value);
      const isFolder = statSync(target, { throwIfNoEntry: false })?.isDirectory();
      const imported = nameOf(isFolder ? path.join(target, 'index') : target);
      const message = faultOf(nameOf(context.filename), imported);
      if (message) context.report({ node: source, message });
    }
    const kinds = [
      'ImportDeclaration',
      'ImportExpression',
      'ExportNamedDeclaration',
      'ExportAllDeclaration',
    ];
    return { [kinds.join(',')]: check };
  },
};
