import { STATUS_CODES, type ServerResponse } from 'node:http';
import type { Provider } from '../model/wire';
import type { JsonObject } from '../util/json';

const ERROR_NAMES = {
  400: { type: 'invalid_request_error', rpc: 'INVALID_ARGUMENT' },
  402: { type: 'billing_error', rpc: 'FAILED_PRECONDITION' },
  403: { type: 'permission_error', rpc: 'PERMISSION_DENIED' },
  404: { type: 'not_found_error', rpc: 'NOT_FOUND' },
  407: { type: 'authentication_error', rpc: 'UNAUTHENTICATED' },
  426: { type: 'invalid_request_error', rpc: 'FAILED_PRECONDITION' },
  429: { type: 'rate_limit_error', rpc: 'RESOURCE_EXHAUSTED' },
  502: { type: 'api_error', rpc: 'UNAVAILABLE' },
  503: { type: 'api_error', rpc: 'UNAVAILABLE' },
  508: { type: 'api_error', rpc: 'FAILED_PRECONDITION' },
  529: { type: 'overloaded_error', rpc: 'UNAVAILABLE' },
};

/** An answer of the relay's own. It has the provider's error shape, so clients show its message. */
export class Refusal extends Error {
  constructor(
    readonly status: keyof typeof ERROR_NAMES,
    readonly provider: Provider,
    message: string,
  ) {
    super(message);
  }

  send(response: ServerResponse): void {
    const body = Buffer.from(JSON.stringify(this.body()));
    response.writeHead(this.status, STATUS_CODES[this.status], {
      'content-type': 'application/json',
      'content-length': body.length,
    });
    response.end(body);
  }

  body(): JsonObject {
    const { type, rpc } = ERROR_NAMES[this.status];
    const message = `Tracepane: ${this.message}`;
    switch (this.provider) {
      case 'anthropic':
        return { type: 'error', error: { type, message } };
      case 'openai':
        return { error: { message, type, param: null, code: null } };
      case 'gemini':
        return { error: { code: this.status, message, status: rpc } };
    }
  }
}
