import http from 'node:http';
import pidusage from 'pidusage';
import { SERIAL_HEADER, type BenchRequest } from './traffic';

export const MB = 1_000_000;
export const KB = 1000;

/** A server that requests are sent to: the upstream itself, or a proxy in front of it. */
export class Target {
  constructor(
    readonly baseUrl: string,
    private readonly pid: number,
    private readonly agent = new http.Agent({ keepAlive: true }),
  ) {}

  /** Reads the whole reply, and gives the time to the first byte of its body. */
  call(request: BenchRequest): Promise<number> {
    return new Promise((resolve, reject) => {
      const startedAt = performance.now();
      let firstByteMs: number;
      this.#send(request, {}, reject, (response) => {
        response.on('data', () => (firstByteMs ??= performance.now() - startedAt));
        response.on('end', () => resolve(firstByteMs)).on('error', reject);
      });
    });
  }

  /** Gives the reply unread. */
  open(request: BenchRequest, headers: http.OutgoingHttpHeaders): Promise<http.IncomingMessage> {
    return new Promise((resolve, reject) => this.#send(request, headers, reject, resolve));
  }

  /** Of the whole process, with its threads. */
  async usage(): Promise<{ cpuMs: number; residentMb: number }> {
    const { ctime, memory } = await pidusage(this.pid);
    return { cpuMs: ctime, residentMb: memory / MB };
  }

  #send(
    { serial, session, parts }: BenchRequest,
    extraHeaders: http.OutgoingHttpHeaders,
    onError: (error: Error) => void,
    onResponse: (response: http.IncomingMessage) => void,
  ): void {
    const headers = {
      'content-type': 'application/json',
      'content-length': parts.reduce((sum, part) => sum + part.length, 0),
      'user-agent': 'claude-cli/2.1.0 (external, cli)',
      'x-api-key': 'sk-ant-made-up-for-the-benchmark',
      'x-claude-code-session-id': session,
      [SERIAL_HEADER]: serial,
      ...extraHeaders,
    };
    const options = { method: 'POST', headers, agent: this.agent };
    const request = http.request(`${this.baseUrl}/v1/messages`, options, (response) => {
      if (response.statusCode === 200) onResponse(response);
      else onError(new Error(`A call got status ${response.statusCode}.`));
    });
    request.on('error', onError);
    for (const part of parts) request.write(part);
    request.end();
  }
}
