import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|notice|copying)/i;
const RULE = '-'.repeat(80);

function readPackage(folder) {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const { name, version, author, repository } = manifest;
  const license = manifest.license ?? manifest.licenses?.[0]?.type;
  const files = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  const texts = files.sort().map((file) => readFileSync(join(folder, file), 'utf8').trim());
  if (typeof license !== 'string') throw new Error(`${name} is bundled, and declares no licence.`);
  return {
    name,
    version,
    license,
    author: author?.name ?? author,
    source: repository?.url ?? repository,
    texts,
  };
}

/** The packages of which some bytes are in the output of these esbuild runs, by name. */
export function bundledPackages(metafiles) {
  const outputs = metafiles.flatMap((metafile) => Object.values(metafile.outputs));
  const inputs = outputs.flatMap((output) => Object.entries(output.inputs));
  const used = inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  const folders = new Set(used.flatMap(([file]) => PACKAGE_FOLDER.exec(file) ?? []));
  const byId = new Map(
    [...folders].map(readPackage).map((each) => [`${each.name} ${each.version}`, each]),
  );
  return [...byId.keys()].sort().map((id) => byId.get(id));
}

/** A few packages declare MIT and leave its text out of what they publish. */
function missingText({ name, license, author }) {
  if (license !== 'MIT') throw new Error(`${name} is bundled, and has no text for ${license}.`);
  const terms = /Permission is hereby granted[^]*/.exec(readFileSync('LICENSE', 'utf8'))[0];
  return `Copyright (c) ${author ?? `the authors of ${name}`}\n\n${terms.trim()}`;
}

export function noticesOf(packages) {
  const notices = packages.map((each) => {
    const heading = [RULE, `${each.name} ${each.version} (${each.license})`, each.source, RULE];
    const texts = each.texts.length > 0 ? each.texts : [missingText(each)];
    return `${heading.filter(Boolean).join('\n')}\n\n${texts.join('\n\n')}`;
  });
  return `Tracepane includes these packages, under these terms.\n\n${notices.join('\n\n')}\n`;
}

function componentOf({ name, version, license }) {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  return { type: 'library', name, version, purl, licenses: [{ expression: license }] };
}

/** CycloneDX. `npm sbom` would not do: it cannot tell what is bundled from what only builds. */
export function sbomOf(packages) {
  const sbom = {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    serialNumber: `urn:uuid:${randomUUID()}`,
    version: 1,
    metadata: { component: { ...componentOf(readPackage('.')), type: 'application' } },
    components: packages.map(componentOf),
  };
  return `${JSON.stringify(sbom, null, 2)}\n`;
}
