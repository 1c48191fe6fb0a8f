import { join } from 'node:path';
import { firstSet, type Environment } from './environment';
import { homeOf, readText } from './files';

// A cloud has a host for each region. Naming one too many costs nothing, so these take every region
// that the user's settings mention, and leave it to the client which of them it calls.

const AWS_REGION = /\b[a-z]{2,4}(-[a-z]+){1,2}-\d+\b/g;
const GOOGLE_REGION = /^[a-z]+-[a-z]+\d+$/;

function valuesOf(env: Environment, names: RegExp): string[] {
  return Object.entries(env).flatMap(([name, value]) => (names.test(name) && value ? value : []));
}

export function awsServers(env: Environment): string[] {
  const directory = join(homeOf(env), '.aws');
  const files = [
    firstSet(env.AWS_CONFIG_FILE) ?? join(directory, 'config'),
    firstSet(env.AWS_SHARED_CREDENTIALS_FILE) ?? join(directory, 'credentials'),
  ].map((file) => readText(file) ?? '');
  const lines = files.flatMap((text) => text.match(/^\s*region\s*=.*/gm) ?? []);
  const mentioned = [...valuesOf(env, /AWS_.*REGION|REGION_AWS/), ...lines].join(' ');
  const regions = ['us-east-1', ...(mentioned.match(AWS_REGION) ?? [])];
  const regional = regions.flatMap((region) => [
    `https://bedrock-runtime.${region}.amazonaws.com`,
    `https://bedrock-runtime-fips.${region}.amazonaws.com`,
    `https://bedrock-mantle.${region}.api.aws`,
    `https://aws-external-anthropic.${region}.api.aws`,
  ]);
  return [...regional, ...valuesOf(env, /^AWS_ENDPOINT_URL_BEDROCK_RUNTIME$/)];
}

export function vertexServers(env: Environment, ...configured: (string | undefined)[]): string[] {
  const mentioned = [...valuesOf(env, /_REGION|_LOCATION$/), ...configured];
  const regions = mentioned.filter((each) => GOOGLE_REGION.test(each ?? ''));
  return [
    'https://aiplatform.googleapis.com',
    'https://aiplatform.us.rep.googleapis.com',
    'https://aiplatform.eu.rep.googleapis.com',
    ...['us-east5', 'us-central1', ...regions].map((region = '') => {
      return `https://${region}-aiplatform.googleapis.com`;
    }),
  ];
}

/** Each resource is a subdomain of one of these. */
export const AZURE_SERVERS = [
  'https://services.ai.azure.com',
  'https://openai.azure.com',
  'https://cognitiveservices.azure.com',
];
