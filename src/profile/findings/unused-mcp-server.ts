import { CLIENTS } from '../../clients';
import { plural } from '../../model/format';
import { groupBy } from '../../util/group-by';
import { about, type Detector, type Draft } from './finding';

/** In fewer calls, a server may just not have been needed yet. */
const LEAST_CALLS = 20;
/** The user did not add these, and cannot take them away. */
const BUILT_IN = CLIENTS.flatMap(({ builtInServers = [] }) => builtInServers);

export const unusedMcpServer: Detector = (session, ledger) => {
  const usedBefore = session.pieces.flatMap(({ kind, group }) => (kind === 'reply' && group) || []);
  const isUsed = (server: string) =>
    session.usedServers.has(server) ||
    usedBefore.some((tool) => tool.startsWith(`mcp__${server}__`));
  const definitions = session.pieces.filter(({ server }) => server && !BUILT_IN.includes(server));

  const unused = [...groupBy(definitions, ({ server = '' }) => server)].flatMap(
    ([server, pieces]) => {
      if (isUsed(server)) return [];
      const senders = session.calls.filter(({ call, reading }) => {
        return call.outcome === 'ok' && reading.pieces.some((piece) => piece.server === server);
      });
      return senders.length < LEAST_CALLS ? [] : { server, pieces, senders };
    },
  );

  return ledger.claimPieces(unused).map(({ server, senders, amount }): Draft => {
    const tools = senders.at(-1)?.reading.pieces.filter((piece) => piece.server === server) ?? [];
    return {
      kind: 'unused-mcp-server',
      key: server,
      cause: server,
      money: 'savable',
      amount,
      title: `The MCP server ${server} was never used`,
      evidence: [
        `${plural(senders.length, 'call')} carried its ${plural(tools.length, 'tool')}, ${about(session.sizes.sum(tools))} each time.`,
      ],
      advice: 'Turn the server off for this project, or let the client load its tools on demand.',
      calls: senders,
    };
  });
};
