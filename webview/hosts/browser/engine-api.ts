import { Api, type ApiRequest, type ApiResponse, RefusedError } from '../../../src/api/client';

// Reaches the engine that served the page. The browser adds the cookie.

export async function follow({ body }: Response, write: (text: string) => void): Promise<void> {
  await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
}

export async function requestEngine(
  request: ApiRequest,
  signal?: AbortSignal,
): Promise<ApiResponse> {
  const { method, path, body, onText } = request;
  try {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(path, { method, headers, body, signal });
    if (onText) await follow(response.clone(), onText);
    return { status: response.status, body: await response.text() };
  } catch {
    signal?.throwIfAborted();
    return { status: 0, body: 'The engine did not answer.' };
  }
}

export const engineApi = new Api(requestEngine);

/** For a request that carries a file, or that gets one. */
export async function transferFile({ method, path }: ApiRequest, signal: AbortSignal, body?: Blob) {
  const response = await fetch(path, { method, body, signal });
  if (!response.ok) throw new RefusedError(response.status, await response.text());
  return response;
}
