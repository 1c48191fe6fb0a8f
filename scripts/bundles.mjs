// What goes into a bundle of its own, to keep each start short and the VSIX small.

/** Large packages that several bundles need. Each is loaded with the first module that imports it. */
const LIBRARIES = { '@pydantic/genai-prices': 'prices', yaml: 'yaml' };

/** What the extension imports on demand, by the end of its path. */
const ON_DEMAND = {
  chat: 'src/extension/assistant/chat.ts',
  report: 'src/launch/report/index.ts',
  review: 'src/extension/savings/review.ts',
};

const libraries = {
  name: 'libraries',
  setup(build) {
    build.onResolve({ filter: /^[^.]/ }, ({ kind, path }) => {
      if (kind === 'entry-point' || !Object.hasOwn(LIBRARIES, path)) return undefined;
      return { path: `./${LIBRARIES[path]}.js`, external: true, sideEffects: false };
    });
  },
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

export function engineBuild(node) {
  const shared = Object.entries(LIBRARIES).map(([name, file]) => [file, name]);
  return {
    ...node,
    entryPoints: { ...node.entryPoints, ...Object.fromEntries(shared) },
    plugins: [...node.plugins, libraries],
  };
}

export function extensionBuild(node) {
  const lazy = Object.entries(ON_DEMAND).map(([name, file]) => [`extension.${name}`, file]);
  return {
    ...node,
    entryPoints: { extension: 'src/extension/main.ts', ...Object.fromEntries(lazy) },
    plugins: [...node.plugins, libraries, onDemand, oneVscode],
  };
}
