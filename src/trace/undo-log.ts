export type Undo = () => void;

/** Makes changes that can be taken back. */
export class UndoLog {
  private undos: Undo[] = [];

  assign<Target extends object, Key extends keyof Target>(
    target: Target,
    key: Key,
    value: Target[Key],
  ): void {
    const before = target[key];
    if (before === value) return;
    target[key] = value;
    this.undos.push(() => (target[key] = before));
  }

  /** An undefined value takes the key out. */
  set<Key, Value>(map: Map<Key, Value>, key: Key, value: Value | undefined): void {
    const before = map.get(key);
    if (before === value) return;
    put(map, key, value);
    this.undos.push(() => put(map, key, before));
  }

  push<Item>(list: Item[], item: Item): void {
    list.push(item);
    this.undos.push(() => list.pop());
  }

  /** Gives what undoes the changes since the last time, in the order to run it. */
  take(): Undo[] {
    return this.undos.splice(0).reverse();
  }
}

function put<Key, Value>(map: Map<Key, Value>, key: Key, value: Value | undefined): void {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}
