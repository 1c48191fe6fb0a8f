// Keeps the extension's activation short: see docs/performance.md.

/** What the extension imports on demand, by the end of its path. Each gets a bundle of its own. */
const ON_DEMAND = {
  chat: 'src/extension/assistant/chat.ts',
  report: 'src/launch/report/index.ts',
  review: 'src/extension/savings/review.ts',
  'yaml-file': 'src/config/yaml-file.ts',
};

const onDemand = {
  name: 'on-demand',
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, path }) => {
      const name = path.split('/').at(-1);
      if (kind !== 'dynamic-import' || !(name in ON_DEMAND)) return undefined;
      return { path: `./extension.${name}.js`, external: true };
    });
  },
};

/** Otherwise each file that imports `vscode` makes its own copy of some 400 properties. */
const oneVscode = {
  name: 'one-vscode',
  setup(build) {
    build.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'one-vscode' ? { path, external: true } : { path, namespace: 'one-vscode' },
    );
    build.onLoad({ filter: /./, namespace: 'one-vscode' }, () => ({
      contents: "export * from 'vscode';",
    }));
  },
};

export function extensionBuild(node) {
  const lazy = Object.entries(ON_DEMAND).map(([name, file]) => [`extension.${name}`, file]);
  return {
    ...node,
    entryPoints: { extension: 'src/extension/main.ts', ...Object.fromEntries(lazy) },
    supported: { 'dynamic-import': false },
    plugins: [...node.plugins, onDemand, oneVscode],
  };
}
