import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { firstWords } from '../../src/model/text';
import { exportFileName } from '../../src/model/transfer';
import { namedSecretsAmong } from '../../src/secrets/shapes/known';
import { Masker } from '../../src/secrets/masker';
import { findSecretShapes } from '../../src/secrets/shapes';
import { TYPED_KEY } from '../support/transfer';

const random = (length: number) => 'Ab3dE6gH9jK2mN5pQ8sT'.repeat(8).slice(0, length);
const PASSWORD = 'Xk9$mQ2vLp7wRz4T';

function inParts(text: string, size: number): string[] {
  return text.match(new RegExp(`[^]{1,${size}}`, 'g'))!;
}

/** The events of a stream, once it is masked. */
function maskedEvents(events: object[], masker = new Masker()) {
  const body = Buffer.from(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  const masked = masker.response(body);
  expect(masked).toHaveLength(body.length);
  const lines = masked.toString().trim().split('\n\n');
  return lines.map((line) => JSON.parse(line.slice('data: '.length)));
}

describe.each([1, 3, 7, 40])('streamed %i characters an event', (size) => {
  test("a key in a tool's input is masked, and the input still parses", () => {
    const parts = inParts(`{"command":"echo \\"é\\"\\n${TYPED_KEY}"}`, size);
    const masker = new Masker();
    const events = maskedEvents(
      parts.map((json) => ({ delta: { json } })),
      masker,
    );
    const input = JSON.parse(events.map(({ delta }) => delta.json).join(''));
    expect(input).toEqual({ command: `echo "é"\nghp_${'*'.repeat(40)}` });
    expect(masker.count).toBe(1);
  });

  test('two tool calls that take turns are joined apart', () => {
    const parts = inParts(JSON.stringify({ password: PASSWORD }), size);
    const events = maskedEvents(parts.flatMap((text) => [0, 1].map((index) => ({ index, text }))));
    const second = events.filter(({ index }) => index === 1).map(({ text }) => text);
    expect(JSON.parse(second.join(''))).toEqual({ password: '*'.repeat(PASSWORD.length) });
  });

  test('a private key is masked', () => {
    const { privateKey } = generateKeyPairSync('ed25519');
    const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
    const events = maskedEvents(inParts(pem, size).map((delta) => ({ delta })));
    expect(
      events
        .map(({ delta }) => delta)
        .join('')
        .split('\n')[1],
    ).toMatch(/^\*{64}$/);
  });
});

test.each([
  ['vcp_', random(24)],
  ['dckr_', `pat_${random(27)}`],
  ['ntn_', `12345678901${random(35)}`],
  ['hvs.', random(95)],
])("a key with the prefix %s is known from secretlint's rules", (prefix, rest) => {
  const json = JSON.stringify(`Here:\n${prefix}${rest}, as asked`);
  expect(new Masker().text(json)).toBe(json.replace(rest, '*'.repeat(rest.length)));
});

test('a password is masked where it is repeated without its name, unless it is a common word', () => {
  const masker = new Masker();
  masker.know(
    namedSecretsAmong(findSecretShapes(`DB_PASSWORD=${PASSWORD}\nPOSTGRES_PASSWORD=postgres`)),
  );
  expect(masker.text(`I gave postgres ${PASSWORD}.`)).toBe('I gave postgres ****************.');
});

test('bytes keep their length and their other characters', () => {
  const masked = new Masker().bytes(Buffer.from('{"text":"é DB_PASSWORD=pässwört ü"}'));
  expect(masked.toString()).toBe('{"text":"é DB_PASSWORD=********** ü"}');
});

describe('the first words of a text', () => {
  const secrets = [
    TYPED_KEY,
    `DB_PASSWORD=${PASSWORD}`,
    `postgres://app:${PASSWORD}@db/app`,
    'password: zqcorrecthorse\nand more',
  ];

  test.each(secrets)('leave with no part of %j, wherever they are cut', (secret) => {
    for (let length = 60; length < 125; length++) {
      const title = firstWords(`${'w'.repeat(length)} ${secret} and so on`);
      expect(new Masker().text(title)).not.toMatch(/Ty9|Xk9|zq/);
    }
  });

  test('are exact where a secret in them is whole', () => {
    expect(firstWords(`Use\n${TYPED_KEY}\nnow`)).toBe(`Use ${TYPED_KEY} now`);
  });

  test.each([...secrets, `vcp_${random(24)}`, random(32)])('name a file without %j', (secret) => {
    const name = exportFileName({ format: 'har' }, firstWords(`Use ${secret}`));
    expect(name).toMatch(/^use[a-z-]*\.har$/);
    expect(name).not.toMatch(/pedk|mq|zq|ab/);
  });
});

test("this repository's source, docs and lock file stay readable", () => {
  const files = ['src', 'webview', 'scripts', 'docs']
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`),
    )
    .filter((file) => /\.(ts|mjs|css|md)$/.test(file))
    .concat('package.json', 'package-lock.json');
  const masker = new Masker();
  let lines = 0;
  const changed = files.flatMap((file) => {
    const before = readFileSync(file, 'utf8');
    const kept = new Set(before.split('\n'));
    lines += before.split('\n').length;
    return masker
      .text(before)
      .split('\n')
      .filter((line) => !kept.has(line));
  });
  expect(lines).toBeGreaterThan(50_000);
  // What is left are literals under a secret's name, such as `const SECRET = 'assistant'`.
  expect(changed.length, changed.join('\n')).toBeLessThan(lines / 5000);
});
