import { install } from './install.mjs';

await Promise.all([install('.'), install('test/agents')]);
