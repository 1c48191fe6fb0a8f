import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { missesTarget, table, type Workload } from './harness/report';
import { attribution } from './workloads/attribution';
import { budget } from './workloads/budget';
import { bulk } from './workloads/bulk';
import { code } from './workloads/code';
import { contexts } from './workloads/contexts';
import { extension } from './workloads/extension';
import { history } from './workloads/history';
import { latency } from './workloads/latency';
import { live } from './workloads/live';
import { panel } from './workloads/panel';
import { profile } from './workloads/profile';
import { savings } from './workloads/savings';
import { scale } from './workloads/scale';
import { session } from './workloads/session';
import { soak } from './workloads/soak';
import { throughput } from './workloads/throughput';
import { transcripts } from './workloads/transcripts';
import { whatIf } from './workloads/what-if';

const WORKLOADS: Record<string, Workload> = {
  latency,
  throughput,
  budget,
  session,
  live,
  contexts,
  panel,
  profile,
  'what-if': whatIf,
  savings,
  scale,
  history,
  attribution,
  code,
  transcripts,
  soak,
  bulk,
  extension,
};

function machine(): string {
  const cores = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`;
  return `${cores}, ${os.type()}, Node ${process.versions.node}, load ${os.loadavg()[0].toFixed(1)} at the start.`;
}

async function main(names: string[]): Promise<number> {
  const unknown = names.find((name) => !Object.hasOwn(WORKLOADS, name));
  if (unknown !== undefined) {
    console.error(
      `No workload is named ${unknown}. There are: ${Object.keys(WORKLOADS).join(', ')}.`,
    );
    return 2;
  }
  const root = mkdtempSync(path.join(os.tmpdir(), 'tracepane-bench-'));
  process.env.TRACEPANE_TEST_ROOT = root;
  process.on('exit', () => rmSync(root, { recursive: true, force: true }));

  console.log(machine());
  let exitCode = 0;
  for (const name of names.length > 0 ? names : Object.keys(WORKLOADS)) {
    console.log(`\n## ${name}\n`);
    const figures = await WORKLOADS[name]();
    console.log(table(figures));
    if (figures.some(missesTarget)) exitCode = 1;
  }
  return exitCode;
}

void main(process.argv.slice(2)).then((exitCode) => process.exit(exitCode));
