import * as vscode from 'vscode';
import { ChatError, type ModelSource } from '../../assistant/models/host';
import type { ChatMessage, ChatToolCall } from '../../model/assistant';
import { asObject, type JsonObject } from '../../util/json';

const {
  LanguageModelChatMessage: Message,
  LanguageModelTextPart: TextPart,
  LanguageModelToolCallPart: ToolCallPart,
  LanguageModelToolResultPart: ToolResultPart,
} = vscode;
const JUSTIFICATION =
  "Tracepane's assistant sends your question, and what the model looks up in your history.";

/** Two vendors may offer a model of one id. */
function nameOf({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}

function editorMessage({ role, text, toolCalls = [], toolCallId = '' }: ChatMessage) {
  if (role === 'user') return Message.User(text);
  if (role === 'tool') return Message.User([new ToolResultPart(toolCallId, [new TextPart(text)])]);
  const calls = toolCalls.map(
    ({ id, name, input }) => new ToolCallPart(id, name, asObject(input) ?? {}),
  );
  return Message.Assistant([...(text ? [new TextPart(text)] : []), ...calls]);
}

/** The models that other extensions give the editor. VS Code asks the user before the first use. */
export const editorModels: ModelSource = {
  async list() {
    const models = await vscode.lm.selectChatModels();
    if (models.length > 0) return models.map(nameOf).sort();
    throw new ChatError(404, 'The editor has no language model. Sign in to one, such as Copilot.');
  },

  async *chat(name, { system, messages, tools }, signal) {
    const model = (await vscode.lm.selectChatModels()).find((each) => nameOf(each) === name);
    if (!model) throw new Error(`The editor does not offer ${name} now.`);
    signal.throwIfAborted();
    const cancellation = new vscode.CancellationTokenSource();
    signal.addEventListener('abort', () => cancellation.cancel());
    const options = {
      justification: JUSTIFICATION,
      tools: tools?.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters })),
    };
    try {
      // The editor's API has no system role.
      const prompt = [Message.User(system), ...messages.map(editorMessage)];
      const { stream } = await model.sendRequest(prompt, options, cancellation.token);
      const toolCalls: ChatToolCall[] = [];
      for await (const part of stream) {
        if (part instanceof TextPart) yield { type: 'text', text: part.value };
        if (part instanceof ToolCallPart) {
          toolCalls.push({ id: part.callId, name: part.name, input: part.input as JsonObject });
        }
      }
      if (toolCalls.length > 0) yield { type: 'tool-calls', toolCalls };
    } finally {
      cancellation.dispose();
    }
  },
};
