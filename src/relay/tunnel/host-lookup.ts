import type { Tap } from '../../model/recording';
import { MIB } from '../../model/units';

/** Reads the hosts that a JSON reply gives under one field, wherever in it that stands. */
export function withHostLookup(tap: Tap, field: string, onHost: (host: string) => void): Tap {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  return {
    ...tap,
    responseData(chunk) {
      bytes += chunk.length;
      if (bytes <= MIB) chunks.push(chunk);
      tap.responseData(chunk);
    },
    end(ending, cause) {
      const pairs = Buffer.concat(chunks)
        .toString()
        .matchAll(/"(\w+)"\s*:\s*"([^"]*)"/g);
      for (const [, name, value = ''] of pairs) {
        const url = name === field ? URL.parse(value) : null;
        if (url) onHost(url.hostname);
      }
      tap.end(ending, cause);
    },
  };
}
