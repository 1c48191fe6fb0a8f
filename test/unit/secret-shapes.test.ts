import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findSecretShapes, maskSecretShapes } from '../../src/secrets/shapes';

// Put together here, so that no scanner takes this file for a leak.
const body = (length: number) => 'Ab3dE6gH9jK2mN5pQ8sT'.repeat(8).slice(0, length);
const ISSUED = [
  ['Anthropic key', 'sk-ant-', `api03-${body(90)}`],
  ['OpenAI key', 'sk-proj-', body(120)],
  ['API key', 'sk-', body(48)],
  ['Google API key', 'AIza', body(35)],
  ['AWS access key', 'AKIA', 'Q2W3E4R5T6Y7U2I3'],
  ['GitHub token', 'ghp_', body(36)],
  ['Slack token', 'xoxb-', `1234567-${body(24)}`],
  ['Stripe key', 'sk_live_', body(24)],
  ['npm token', 'npm_', body(36)],
  ['JSON Web Token', 'eyJ', `${body(17)}.eyJ${body(30)}.${body(43)}`],
] as const;
const stars = (text: string) => '*'.repeat(text.length);
const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
const PEM = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

describe('credential-shaped strings', () => {
  test.each(ISSUED)('%s: found once, wherever it stands', (kind, prefix, rest) => {
    for (const before of ['', 'a\n', 'TOKEN=', 'Bearer ', '"api_key": "', '?a%3D', 'é ']) {
      const text = `${before}${prefix}${rest} end`;
      const masked = `${before}${prefix}${stars(rest)} end`;
      expect(findSecretShapes(text)).toMatchObject([{ kind, prefix, sure: true }]);
      expect(maskSecretShapes(text)).toBe(masked);
      expect(maskSecretShapes(JSON.stringify(text))).toBe(JSON.stringify(masked));
      expect(findSecretShapes(masked)).toEqual([]);
    }
  });

  test.each([
    ['postgres://app:', 'hunter2', '@db/app'],
    ['DB_PASSWORD=', 'c0rrect-h0rse!', '\n'],
    ['aws_secret_access_key = ', body(40), ''],
    ['{"client_secret": "', body(24), '"}'],
    ['Use ghp_', body(20), '…'],
    ['Authorization: Bearer ', body(32), ''],
    // Symbols, and letters alone.
    ['DB_PASSWORD=', 'Xk9$mQ2vLp7wRz4T', '\nPORT=80'],
    ['JWT_SECRET=', 'a8f3.b7c2.d9e1f4a6', ''],
    ['JWT_SECRET: ', 'a8f3.b7c2.d9e1f4a6', '\n'],
    ['{"password": "', 'S3cr3t.Pa55(word)', '"}'],
    ['Send "password": "', 'S3cr3t.Pa55(word)', '" to it'],
    ['password: ', 'S3cr3t.Pa55(word)', '\n'],
    ['postgres://app:', 'p4ss$W0rd', '@db/app'],
    ['redis://:', 'p@ss/w#rd', '@cache:6379'],
    ["SECRET_KEY = '", 'django-insecure-k#2(v!x@9$ n^=m&*z)+w_0', "'\n"],
    ['DB_PASSWORD=', 'correcthorsebattery', ' npm start'],
    ['  password: ', 'correcthorse', '\n'],
    ['  POSTGRES_PASSWORD: ', 'mysecretpassword', '\n'],
    ['  POSTGRES_PASSWORD: ', 'SuperSecretPassword', '\n'],
    ['password = "', 'correct horse battery', '"'],
    ['password = ', 'Tr0ub4dor&3', '\n'],
    ['password = ', 'Winter2026!', '\n'],
    ['export DB_PASSWORD="', 'pä\\"ß wört', '"'],
    ['DB_PASSWORD=', "(it's;a&b=c)", '\n'],
    ['DB_PASSWORD=', '$2b$10$abc', '\n'],
    ['DB_PASSWORD=', '483920', '\r\n'],
    ['    12\tDB_PASSWORD=', 'hunter', '\n    13\tA=b'],
    // Names.
    ['AZURE_OPENAI_KEY=', '3f9a8b7c6d5e4f30219a8b7c6d5e4f30', ''],
    ['SECRET_KEY_BASE=', body(64), ''],
    ['secret_key_base: ', body(64), ''],
    ['APP_KEY=', `base64:${body(40)}+/a=`, ''],
    ['DB_PASS=', 'hunter', ''],
    ['MYSQL_PWD=', 'hunter', ' mysql'],
    ['PGPASSWORD=', 'hunter', ' psql'],
    ['API_KEY_BILLING=', body(20), ''],
    ["const azureKey = '", body(32), "';"],
    ["auth: { user: 'a', pass: '", 'hunter', "' }"],
    ['//registry.example/:_authToken=', body(20), '\n'],
    ['spring.datasource.password=', 'hunter', '\n'],
    ['    client-key-data: ', body(80), '\n'],
    ['{"auth": "', body(24), '"}'],
    ['CACHE_PASSWORD=', 'hunter', '\n'],
    ['NEXT_SECRET=', 'hunter', '\n'],
    ['RENDER_TOKEN=', body(15), '\n'],
    ['DBPASS=', 'hunter', '\n'],
    ['ADMINPW=', 'hunter', '\n'],
    ['VAULT_SECRET_ID=', '6a174c20-f6de-a53c-74d2-6018fcceff64', '\n'],
    // A value that has its line to itself.
    ['A=1\nDB_PASSWORD=', "ab'#Zq7k", '\n'],
    ['db:\n  password: ', 'my pass hunter2', '\n'],
    ['  POSTGRES_PASSWORD: ', 'correct horse battery', ' # for now\n'],
    ['password: |\n  ', 'hunter2', '\n'],
    ['Send "password":\n    "', 'hunter', '"\n'],
    // As grep and jq colour them.
    ['DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=', 'hunter', '\n'],
    ['\x1b[34;1m"password"\x1b[0m: \x1b[32m"', 'hunter', '"\x1b[0m'],
    ['\x1b[1mDB_PASS\x1b[0m=\x1b[32m', 'hunter', '\x1b[0m\n'],
    // Other ways to give a name its value.
    ["define( 'DB_PASSWORD', '", 'hunter', "' );"],
    ['#define WIFI_PASSWORD  "', 'hunter', '"'],
    ['const char password[] = "', 'hunter', '";'],
    ['source.setPassword("', 'hunter', '");'],
    ['PASSWORD = """', 'hunter', '"""'],
    ['API_KEYS=["', body(24), '"]'],
    ['variable "db_password" {\n  type    = string\n  default = "', 'hunter', '"\n}'],
    ['aws configure set aws_secret_access_key ', body(40), ''],
    ['set -gx API_TOKEN ', body(20), ''],
    ['docker login -u me -p ', 'hunter', ' registry.example'],
    ['echo "', 'hunter', '" | docker login -u me --password-stdin'],
    ['sqlcmd -S db -U sa -P ', 'hunter', ''],
    ['keytool -list -storepass ', 'hunter', ''],
    ['requirepass ', 'hunter', '\n'],
    ['openssl enc -pass pass:', 'hunter', ''],
    ['ConvertTo-SecureString "', 'hunter', '" -AsPlainText'],
    ['curl http://h \\\n  -u admin:', 'hunter', ''],
    ['mysql -h db \\\r\n  -p', 'hunter', ''],
    ['app:', 'hunter', '@tcp(db:3306)/app'],
    ['jdbc:oracle:thin:scott/', 'hunter', '@db:1521/app'],
    ['git clone https://', body(24), '@git.example/a.git'],
    ["ALTER USER bob PASSWORD '", 'hunter', "';"],
    ['Server=db;User Id=sa;Password=', 'hunter', ';Encrypt=true'],
    ['https://h/login?user=a&password=', 'hunter%21', '&next=1'],
    ['https://h/a?sv=1&sig=', `${body(30)}%3D`, '&se=2'],
    ['<password>', 'hunter', '</password>'],
    ['<add key="SmtpPassword" value="', 'hunter', '"/>'],
    ['- name: DB_PASSWORD\n  value: ', 'hunter', '\n'],
    ['[{"name": "DB_PASSWORD", "value": "', 'hunter', '"}]'],
    ['os.environ["DB_PASSWORD"] = "', 'hunter', '"'],
    ["define('DB_PASSWORD', '", 'hunter', "');"],
    ["process.env.DB_PASSWORD ?? '", 'hunter', "';"],
    ['password: str = "', 'hunter', '"'],
    ["'password' => '", 'hunter', "',"],
    ['ENV DB_PASSWORD ', 'hunter', '\n'],
    ['login --password ', 'hunter', ' --verbose'],
    ['curl -s -u admin:', 'hunter', ' http://h'],
    ['mysql -u root -p', 'hunter', ' app'],
    ["CREATE USER a WITH PASSWORD '", 'hunter', "';"],
    ['machine h login a password ', 'hunter', '\n'],
    ['The password is ', 'Winter2026!', ' for now'],
    ['Use the key ', body(32), ' for it'],
    ['log: {\\"password\\":\\"', 'hunter', '\\"}'],
  ])('%s… is masked, as a guess', (before, secret, after) => {
    const text = before + secret + after;
    const masked = before + stars(secret) + after;
    expect(findSecretShapes(text)).toMatchObject([{ sure: false }]);
    expect(maskSecretShapes(text)).toBe(masked);
    expect(findSecretShapes(masked)).toEqual([]);
    // An escape in a secret becomes two stars, so that the source keeps its length.
    const nested = JSON.stringify({ arguments: JSON.stringify({ text }) });
    const inner = JSON.parse(JSON.parse(maskSecretShapes(nested)).arguments).text as string;
    expect(inner.replace(/\*+/, '*')).toBe(masked.replace(/\*+/, '*'));
  });

  test.each(['\t', '→', '| '])('a short last line of a key is masked, numbered with %j', (sign) => {
    const [header, first] = PEM.split('\n');
    const lines = [header, first, 'raoCJJRA34U=', header.replace('BEGIN', 'END')];
    const numbered = lines.map((line, index) => `     ${index + 1}${sign}${line}`).join('\n');
    for (const text of [numbered, JSON.stringify(numbered)]) {
      expect(maskSecretShapes(text)).not.toContain('raoC');
      expect(maskSecretShapes(text)).toHaveLength(text.length);
    }
  });

  test('a private key is masked as a file, with line numbers, cut short and inside JSON', () => {
    const lines = PEM.trim().split('\n');
    const numbered = lines.map((line, index) => `  ${index + 1}\t${line}`).join('\n');
    for (const text of [PEM, numbered, lines.slice(0, 5).join('\n'), JSON.stringify({ PEM })]) {
      const masked = JSON.parse(maskSecretShapes(JSON.stringify(text))) as string;
      expect(findSecretShapes(text)).toMatchObject([{ kind: 'private key', sure: true }]);
      expect(masked).toHaveLength(text.length);
      for (const line of lines.slice(1, -1)) expect(masked).not.toContain(line.slice(0, 12));
    }
    expect(maskSecretShapes(PEM).split('\n').slice(1, -2).join('')).toMatch(/^\*+$/);
  });

  test.each([
    'const token = process.env.GITHUB_TOKEN_2024_NAME;',
    'password: passwordFromTheForm, max_tokens: 32000',
    '{"token":12345678901234567890}',
    `task-${body(40)} and sk-learn-is-a-library-for-machine-learning`,
    "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) return;",
    'https://example.com:8080/a@b and postgres://app:${PASSWORD}@db',
    'password = form.password',
    'const ANY_PASSWORD: SecretName = read(); // http://USER:PASSWORD@host',
    'self.password = password\n',
    'connect(user=user, password=db_password, port=5432)',
    'password = request.POST["password"]\npassword = getpass()\npassword = await hash(input)',
    'password: string;\nsecret: Uint8Array;\ntoken?: Token | null\npassword: SecretStr\npassword: String',
    'DB_PASSWORD=$DB_PASSWORD\nAPI_KEY=${API_KEY}\nTOKEN=$(cat token)\nDB_PASS=\nAPP_KEY=""',
    'DB_PASSWORD = os.environ["DB_PASSWORD"]\nSECRET_KEY = env("SECRET_KEY")',
    'password: ${{ secrets.DB_PASSWORD }}\napi_key: <your key>',
    'PWD=/home/dev/app\nPASSWORD_FILE=/run/secrets/db\nTOKEN_URL=https://h/t\nMAX_TOKENS=32000',
    '{"password": "Enter your password", "label": "Password", "type": "password"}',
    `{"key":"${body(32)}","prompt_cache_key":"${body(32)}","next_page_token":"${body(32)}"}`,
    `"integrity": "sha512-${body(86)}==",\n"js-tokens": "^4.0.0", "path-key": "^3.1.0",`,
    "STORAGE_KEY = 'app.settings.v2'; fetch(url, { credentials: 'include' })",
    'PASS: test_login (0.01s)\n# pass 12\nPassword: must be 8 characters long',
    'BYPASS=always\nOLDPWD=home\nSECRET_ID=prod/db/main\nshowPassword: "always"\nsecond_pass = "layout"',
    'password:\n  type: string\n  "password":\n    "type": "string",\ndocker run -p 8080:80 mongo',
    'DB_PASSWORD: the password of the database\nSet password before you go on. git@github.com',
    'commit 9fceb02d0ae598e95dc970b74767f19372d61af8',
  ])('leaves alone: %s', (text) => {
    expect(findSecretShapes(text)).toEqual([]);
  });

  test('a placeholder from a manual is not sure', () => {
    expect(findSecretShapes('AKIA' + 'IOSFODNN7EXAMPLE')).toMatchObject([{ sure: false }]);
  });

  test('masked JSON parses, and keeps its length', () => {
    const parts = ['\\', '"', '\n', '/', 'é', '\u0001', ' ', 'token=', 'password":', '://a:', '@h'];
    const part = fc.constantFrom(...parts, body(44), PEM.slice(0, 28), PEM.slice(-26), 'ghp_');
    const text = fc.array(part, { maxLength: 24 }).map((chosen) => chosen.join(''));
    fc.assert(
      fc.property(fc.array(text), (texts) => {
        const json = JSON.stringify(texts);
        expect(maskSecretShapes(json)).toHaveLength(json.length);
        expect(JSON.parse(maskSecretShapes(json))).toHaveLength(texts.length);
      }),
      { numRuns: 500 },
    );
  });

  // A quadratic search would need minutes for each of these.
  const units = [
    'eyJ',
    'eyJaaaaaaaaa.',
    'sk-',
    'token=',
    '://a:',
    '\\',
    'a',
    'key',
    '"',
    'curl ',
    '\x1b[m',
    ':',
    '@',
  ];
  test.each([...units, PEM.slice(0, 28)])('gets through 200 KB of %j', (unit) => {
    const text = `ghp_${body(36)} ${unit.repeat(2e5 / unit.length)}`;
    expect(findSecretShapes(text)).toContainEqual(
      expect.objectContaining({ kind: 'GitHub token' }),
    );
  });

  test.each(['sk-ant-', 'ya29.', 'token=1', PEM.slice(0, 28)])('takes %j and 10 MB', (start) => {
    expect(findSecretShapes(start + 'a'.repeat(1e7))).toHaveLength(1);
  });
});
