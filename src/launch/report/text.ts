import { describeTranscripts } from '../../model/transcript-choice';
import { inert } from '../inert';
import type { AgentReport, CaptureReport, Verdict } from './types';

const LABEL_WIDTH = 20;

export function formatReport(report: CaptureReport): string {
  const { configFile, format, upstreams } = report;
  const stored = format.stored === null ? 'no data yet' : `the data has ${format.stored}`;
  const summary = [
    ...row('Configuration', configFile.path + (configFile.exists ? '' : ' (no such file)')),
    ...row('Data directory', report.dataDir),
    ...row('Format version', `${format.supported} (${stored})`),
    ...row('Engine', describeEngine(report)),
    ...row(
      'Upstreams',
      ...Object.entries({ ...upstreams }).map(([name, url]) => `${name}: ${url}`),
    ),
  ];
  const agents = report.agents.flatMap(agentRows);
  const sections = [
    section(`Tracepane ${report.version}`, summary),
    section('Agents', agents.length > 0 ? agents : ['None was found on PATH.']),
    section(
      'Agent panels',
      report.panels.flatMap((panel) => verdictRows(panel)),
    ),
    section('Transcripts', report.transcripts ? describeTranscripts(report.transcripts) : []),
    section('Notes', report.notes),
    section(
      'Problems',
      report.problems.flatMap((problem) => problem.split('\n')),
    ),
  ];
  return sections.filter((text) => text !== '').join('\n\n');
}

function describeEngine({ engine }: CaptureReport): string {
  const port = engine.port === null ? 'no port yet' : `port ${engine.port}`;
  if (engine.state === 'running') return `running on ${port}, version ${String(engine.version)}`;
  return engine.state === 'stopped'
    ? `stopped (${port})`
    : `not running; starts on demand (${port})`;
}

function agentRows(agent: AgentReport): string[] {
  const gateways = agent.endpoints.flatMap(({ server, source }) => {
    return server === null ? [] : `Calls go to ${server}, from ${source}.`;
  });
  return verdictRows(agent, ...gateways, ...agent.gaps, agent.executable);
}

function verdictRows({ name, captured, why, fix }: Verdict, ...details: string[]): string[] {
  const verdict = `${captured ? 'Captured' : 'Not captured'}. ${why}`;
  return row(name, verdict, ...(fix === null ? [] : [fix]), ...details);
}

function row(label: string, ...lines: string[]): string[] {
  return lines.map((line, index) => (index === 0 ? label : '').padEnd(LABEL_WIDTH) + line);
}

function section(title: string, lines: string[]): string {
  return lines.length === 0 ? '' : [title, ...lines.map((line) => `  ${inert(line)}`)].join('\n');
}
