import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { html } from 'hono/html';
import { learnSecrets } from '../../history/queries/secrets';
import { randomId } from '../../journal/files';
import { EMBEDDED_TYPE } from '../../model/embedded';
import { plural } from '../../model/format';
import { embedSession } from './embed';
import { sessionsOf, type ExportJob } from './job';

/** The viewer, which is bundled beside the engine. */
async function readViewer(): Promise<{ script: string; style: string }> {
  const read = (name: string) => readFile(join(__dirname, name));
  const font = `url(data:font/ttf;base64,${(await read('codicon.ttf')).toString('base64')})`;
  const style = (await read('viewer.css'))
    .toString()
    .replace(/url\([^)]*codicon\.ttf[^)]*\)/, font);
  return { script: (await read('viewer.js')).toString(), style };
}

async function titleOf({ history, masker, sessions }: ExportJob): Promise<string> {
  const [only, another] = sessions;
  if (!only || another) return plural(sessions.length, 'session');
  await learnSecrets(masker, history, only.id);
  return masker.text(only.title);
}

/** One page that holds the viewer and its data. Its policy lets it load nothing and reach nowhere. */
export async function* writeHtml(job: ExportJob): AsyncGenerator<string> {
  const { masker } = job;
  const { script, style } = await readViewer();
  const nonce = randomId();
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash('sha256', script, 'base64')}'`,
    `style-src 'nonce-${nonce}'`,
    'font-src data:',
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const title = await titleOf(job);
  yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n';
  yield `<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">\n`;
  yield `<meta property="csp-nonce" content="${nonce}">\n`;
  yield '<meta name="viewport" content="width=device-width, initial-scale=1">\n';
  yield `<title>${await escaped(title)} · Tracepane</title>\n`;
  yield `<style nonce="${nonce}">${style}</style>\n<body>\n`;
  yield '<noscript>This page needs JavaScript to show its sessions.</noscript>\n';
  for await (const session of sessionsOf(job)) {
    let summary = ` data-summary="${await escaped(masker.text(JSON.stringify(session)))}"`;
    for await (const nodes of embedSession(job, session.id)) {
      const data = await promisify(gzip)(JSON.stringify(nodes));
      yield `<script type="${EMBEDDED_TYPE}"${summary}>${data.toString('base64')}</script>\n`;
      summary = '';
    }
  }
  if (job.request.mask !== false) yield `<meta name="masked" content="${masker.count}">\n`;
  yield `<script>${script}</script>\n`;
}

async function escaped(text: string): Promise<string> {
  return String(await html`${text}`);
}
