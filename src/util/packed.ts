/** A value whose members are the positions of earlier nodes. */
export type PackedNode = string | number | boolean | null | number[] | Record<string, number>;

/** The value that was added last. Its repeats are one object again. */
export function unpack(nodes: readonly PackedNode[]): unknown {
  const values: unknown[] = [];
  for (const node of nodes) {
    if (typeof node !== 'object' || node === null) {
      values.push(node);
    } else if (Array.isArray(node)) {
      values.push(node.map((position) => values[position]));
    } else {
      const fields = Object.entries(node).map(([name, position]) => [name, values[position]]);
      values.push(Object.fromEntries(fields));
    }
  }
  return values.at(-1);
}
