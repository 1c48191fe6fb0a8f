import { groupBy } from '../util/group-by';
import { baseName } from './format';

function lastParts(path: string, count: number): string {
  const parts = path.split(/[\\/]/).filter(Boolean);
  return count > parts.length ? path : parts.slice(-count).join(path.includes('/') ? '/' : '\\');
}

/** Names each workspace by its folder, with as many parent folders as it takes to tell it from the others. */
export function workspaceNamer(workspaces: Iterable<string>): (workspace: string) => string {
  const namesakes = groupBy([...workspaces], baseName);
  return (workspace) => {
    const others = (namesakes.get(baseName(workspace)) ?? []).filter((path) => path !== workspace);
    for (let count = 1; ; count++) {
      const name = lastParts(workspace, count);
      const isUnique = others.every((other) => lastParts(other, count) !== name);
      if (isUnique || name === workspace) return name;
    }
  };
}
