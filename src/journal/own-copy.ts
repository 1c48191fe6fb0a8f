/** A copy for a cache. `Buffer.from` cuts small ones from a shared block, and each keeps all of it. */
export function ownCopy(bytes: Uint8Array): Buffer {
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  copy.set(bytes);
  return copy;
}
