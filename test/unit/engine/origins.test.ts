import { expect, it } from 'vitest';
import { withoutCredentials } from '../../../src/engine/origins/credentials';
import { expired } from '../../../src/engine/origins/expiry';
import { isRunning, newLaunch } from '../../../src/engine/origins/launches';
import type { LaunchRecord } from '../../../src/engine/origins/records';
import { DAY } from '../../../src/model/units';

function launch(changes: Partial<LaunchRecord> = {}): LaunchRecord {
  const route = { network: {}, upstreams: {}, parentOriginId: null };
  const agent = { pid: process.pid, ancestorPids: [], command: 'claude', cwd: '/' };
  return { ...newLaunch({ ...route, ...agent }, undefined, []), ...changes };
}

it('takes a launch for ended when its pid belongs to a later process', () => {
  expect(isRunning(launch())).toBe(true);
  expect(isRunning(launch({ processMark: 'of an earlier process' }))).toBe(false);
});

it('forgets ended launches that are old or many, while another answers for their route', () => {
  const longAgo = Date.now() - 8 * DAY;
  const [running, old] = [launch({ seenAt: longAgo }), launch({ seenAt: longAgo, ended: true })];
  expect(expired([running, old], () => false)).toEqual([]);
  expect(expired([running, old, launch({ ended: true })], () => false)).toEqual([old]);

  const many = Array.from({ length: 201 }, (_, age) => {
    return launch({ seenAt: Date.now() - age * 1000, ended: true });
  });
  expect(expired([running, ...many], () => false)).toEqual([many.at(-1)]);
});

it('forgets the last launch of a route only when its folder is gone and long unused', () => {
  const unused = { seenAt: Date.now() - 91 * DAY, ended: true };
  const abandoned = launch({ ...unused, workspace: '/no/such/folder' });
  expect(expired([launch(unused)], () => false)).toEqual([]);
  expect(expired([abandoned], () => false)).toEqual([abandoned]);
});

it.each([
  ['http://me:secret@proxy.test:8080', 'http://withheld@proxy.test:8080'],
  ['me:secret@proxy.test:8080', 'withheld@proxy.test:8080'],
  ['socks5://me:s/e@cret@proxy.test', 'socks5://withheld@proxy.test'],
  ['http://proxy.test', 'http://proxy.test'],
])('saves the proxy %s as %s', (httpProxy, saved) => {
  expect(withoutCredentials(launch({ network: { httpProxy } })).network.httpProxy).toBe(saved);
});
